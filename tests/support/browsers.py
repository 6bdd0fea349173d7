"""A real Jupyter server on loopback, and Chromium."""

import contextlib
import functools
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

LOOPBACK = re.compile(r"https?://(127\.0\.0\.1|[\w.-]+\.localhost):|file:")
QUIET = "--disable-background-networking --disable-component-update --disable-quic --no-first-run"


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextlib.contextmanager
def serving(command, port, folder, home):
    environment = os.environ | {"HOME": str(home), "JUPYTER_RUNTIME_DIR": str(home / "runtime")}
    with (
        (home / "server.log").open("a") as log,
        subprocess.Popen(
            [*map(str, command)], cwd=folder, env=environment, stdout=log, stderr=log
        ) as server,
    ):
        try:
            while True:
                assert server.poll() is None, (home / "server.log").read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield server
        finally:
            server.kill()


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET.split())
        try:
            yield browser
        finally:
            browser.close()


def run_job(page, button):
    """Start one of the desk's jobs, wait for it, and return what it said."""
    jobs = page.locator("#jobs [data-job]")
    before = jobs.count()
    found = page.get_by_role("button", name=button, exact=True, include_hidden=True)
    folded = page.locator("details:not([open])").filter(has=found)
    while folded.count():
        folded.first.locator("> summary").click()
    found.click()
    expect(jobs).to_have_count(before + 1)
    expect(page.locator("[data-active]")).to_have_count(0)
    return jobs.first.inner_text()


def picture(page, name):
    """Set TEXTCAT_SCREENSHOTS to a folder to keep a picture of each step."""
    if folder := os.environ.get("TEXTCAT_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled", full_page=True)


def serious_faults(page):
    """Of accessibility, by axe-core: `npm install --global axe-core`."""
    page.evaluate(_axe())
    found = page.evaluate("axe.run()")["violations"]
    return [
        (fault["id"], [node["html"][:150] for node in fault["nodes"][:3]])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


@functools.cache
def _axe():
    root = subprocess.run("npm root --global", shell=True, capture_output=True, text=True).stdout
    if not (script := Path(root.strip(), "axe-core", "axe.min.js")).exists():
        pytest.skip("needs axe-core")
    return script.read_text() + "; 0"


def offline_page(browser, **options):
    """A page that can reach only loopback. Its `outside` lists what else it asked for."""
    page = browser.new_context(**options).new_page()
    page.outside = []

    def refuse(route):
        page.outside.append(route.request.url)
        route.abort()

    page.context.route(lambda url: not LOOPBACK.match(url), refuse)
    return page
