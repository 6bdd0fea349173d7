"""A desk on loopback, and ways to use it in a browser."""

import contextlib
import re

from browsers import chromium, free_port, offline_page, picture, serious_faults, serving
from playwright.sync_api import expect

FLAG = re.compile(r"(?<![\w-])--[a-z]")


class Site:
    def __init__(self, course, home, browser):
        self.course, self.home, self.browser, self.port = course, home, browser, free_port()
        self.url, self.running = f"http://127.0.0.1:{self.port}/desk", contextlib.ExitStack()

    def start(self):
        (log := self.home / "server.log").unlink(missing_ok=True)
        command = ["textcat", "desk", self.course.root, "--port", self.port, "--no-browser"]
        server = self.running.enter_context(serving(command, self.port, self.home, self.home))
        while not (found := re.search(r"The desk is at (\S+)\n", log.read_text())):
            assert server.poll() is None, log.read_text()
        self.address = found[1]

    def visitor(self, name):
        page = offline_page(self.browser, viewport={"width": 1280, "height": 800}, bypass_csp=True)
        page.set_default_timeout(45_000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.goto(self.address)
        page.get_by_label("You are").fill(name)
        return page


@contextlib.contextmanager
def open_desk(course, home):
    expect.set_options(timeout=45_000)
    with chromium() as browser:
        site = Site(course, home, browser)
        with site.running:
            site.start()
            yield site
            assert "Traceback" not in (home / "server.log").read_text()


def look(page, name):
    """Check that nothing has run or been fetched, and that all can use the page, day and night."""
    assert (page.evaluate("window.ran"), page.outside, page.errors) == (None, [], [])
    assert not FLAG.search(page.text_content("main"))
    for scheme, width in (("dark", 820), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        picture(page, f"{name}-{scheme}")
        assert serious_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def submit(page, button, within=None):
    """Press a button, and wait until the page shows what was saved."""
    page.evaluate("document.querySelector('main').dataset.old = ''")
    (within or page).get_by_role("button", name=button).first.click()
    page.locator("main:not([data-old])").wait_for()


def section(page, id):
    """Open one of the page's folded sections, as a person would, and return it."""
    found = page.locator(f"details[id='{id}']")
    if found.get_attribute("open") is None:
        found.locator("> summary").click()
    return found


def choose_file(page, label, file):
    """Choose a file in the dialog. Setting the field directly can hit one that was just redrawn."""
    with page.expect_file_chooser() as dialog:
        page.get_by_label(label).click()
    dialog.value.set_files(file)


def download(page):
    with page.expect_download() as started:
        page.locator("#jobs").get_by_role("link", name="Download").first.click()
    return started.value.path().read_bytes()


def at_rest(page):
    """Wait until the marking page has made every move, and return the grade that it shows."""
    page.locator(".marking[aria-busy=false]").wait_for()
    return page.locator("#answer").get_attribute("data-grade")


def delay(page, milliseconds):
    """Make each of the page's requests take this much longer."""
    if not hasattr(page, "network"):
        page.network = page.context.new_cdp_session(page)
        page.network.send("Network.enable")
    speed = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    page.network.send("Network.emulateNetworkConditions", speed | {"latency": milliseconds})


def press(page, *keys):
    """Press keys with no wait between them. A text in a list is typed."""
    for key in keys:
        if isinstance(key, list):
            page.keyboard.type(key[0])
        else:
            page.keyboard.press(key)
