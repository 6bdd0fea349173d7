"""What a person does in JupyterLab, the desk and Formgrader."""

import contextlib
import json
import re

from browsers import chromium, offline_page, run_job
from hub_tools import LESSON
from playwright.sync_api import expect

PATIENCE = 150_000  # milliseconds


@contextlib.contextmanager
def open_browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as browser:
        yield browser


class Pages(dict):
    """Each person's browser, by login. They log in when they are first needed."""

    def __init__(self, browser, hub):
        self.browser, self.hub = browser, hub

    def __missing__(self, login):
        page = self[login] = offline_page(self.browser, viewport={"width": 1200, "height": 760})
        page.context.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(self.hub.url)
        page.get_by_label("Username").fill(login.capitalize())  # as a phone types it
        page.get_by_label("Password").fill(self.hub.passwords()[login])
        page.get_by_role("button", name="Sign in").click()
        return page

    def close(self, *logins):
        for login in logins or list(self):
            self.pop(login).context.close()


def lesson_page(page, hub, lesson):
    page.goto(hub.desk)
    page.get_by_role("row").filter(has_text=lesson).get_by_role("link").first.click()
    page.wait_for_url("**/lesson?*")


def job(page, button):
    said = run_job(page, button)
    assert ": done" in said, said
    return said


def press(page, button, lesson=LESSON):
    """A button in Formgrader's table. Returns the log that it shows."""
    page.get_by_role("row").filter(has_text=lesson).locator(f"td.{button} a").click()
    said = page.locator(".modal.in").inner_text()
    page.reload()
    return said


def card(page, lesson):
    """In a student's Assignment List."""
    page.get_by_role("tab", name="Assignments").click()
    return page.get_by_role("region", name=lesson, exact=True)


def in_terminal(page, hub, command):
    """Types it into a new terminal of JupyterLab's, and returns what that showed."""
    shown = []
    page.on("websocket", lambda socket: socket.on("framereceived", shown.append))
    menu(page, "File")
    page.locator(".lm-Menu").get_by_text("New", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Terminal", exact=True).click()

    def wait_for(text):  # it is drawn on a canvas, so this reads what it was sent
        def said():
            frames = (json.loads(f) for f in shown if isinstance(f, str) and f[:9] == '["stdout"')
            return "".join(frame[1] for frame in frames)

        hub.wait_until(lambda: page.wait_for_timeout(1) or re.search(text, said()))
        return said()

    wait_for(r"\$ ")
    page.locator(".jp-Terminal:visible").click()
    page.keyboard.insert_text(f"{command}; echo status $?")
    page.keyboard.press("Enter")
    assert "status 0" in (said := wait_for(r"status \d")), said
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
        page.locator(".jp-Notebook .jp-WindowedPanel-outer:visible").evaluate(
            "e => e.scrollBy(0, 300)"
        )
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
