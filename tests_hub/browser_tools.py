"""What a person does in JupyterLab and Formgrader."""

import contextlib

from browsers import chromium, picture
from hub_tools import LESSON
from playwright.sync_api import expect

PATIENCE = 300_000  # milliseconds


@contextlib.contextmanager
def open_browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as browser:
        yield browser


def log_in(browser, hub, login):
    context = browser.new_context(viewport={"width": 1200, "height": 760})
    context.set_default_timeout(PATIENCE)
    context.route(lambda url: not url.startswith(hub.url), lambda route: route.abort())
    page = context.new_page()
    page.goto(hub.url)
    page.get_by_label("Username").fill(login)
    page.get_by_label("Password").fill(hub.passwords()[login])
    page.get_by_role("button", name="Sign in").click()
    return page


def press(page, button, *, row=LESSON, name=None):
    """A button in Formgrader's table. Returns the log that it shows."""
    page.get_by_role("row").filter(has_text=row).locator(f"td.{button} a").click()
    dialog = page.locator(".modal.in")
    expect(dialog).to_be_visible()
    said = dialog.inner_text()
    assert dialog.get_attribute("id") == "success-modal", said
    picture(page, name or button)
    page.reload()
    return said


def menu(page, title):
    page.get_by_role("menubar").get_by_text(title, exact=True).click()
    expect(page.locator(".lm-Menu")).to_be_visible()
    return page.locator(".lm-Menu .lm-Menu-item[data-type=command]:visible")


def cell_with(page, text):
    """JupyterLab draws only the cells near the screen, so this scrolls down until it is there."""
    cell = page.locator(".jp-Notebook .jp-Cell:visible").filter(has_text=text).first
    for _ in range(400):
        if cell.count():
            break
        page.locator(".jp-Notebook .jp-WindowedPanel-outer").evaluate("e => e.scrollBy(0, 300)")
        page.wait_for_timeout(100)
    cell.evaluate("e => e.scrollIntoView({block: 'center'})")
    return cell


def run_cell(page, text, source=None):
    cell = cell_with(page, text)
    cell.locator(".jp-InputPrompt").click()
    if source is not None:
        page.keyboard.press("Enter")
        expect(cell.locator(".cm-content")).to_be_focused()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(source)
    page.keyboard.press("Control+Enter")
    return cell
