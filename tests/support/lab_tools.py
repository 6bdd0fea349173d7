"""JupyterLab on loopback, and a browser in front of it."""

import contextlib
import json
import os
import shutil
import subprocess
import time

from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # milliseconds


@contextlib.contextmanager
def open_lab(python, folder, notebook, theme="JupyterLab Light"):
    """Yields the page, with `notebook` open and its kernel idle."""
    home = folder / ".lab"
    settings = {
        "apputils-extension/themes": {"theme": theme},
        "apputils-extension/notification": {"fetchNews": "false"},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }
    for name, values in settings.items():
        file = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    env = os.environ | {
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    command = [python, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    server = subprocess.Popen(
        [*command, "--port=0", "--expose-app-in-browser"], cwd=folder, env=env
    )
    try:
        while not (found := list(home.glob("runtime/jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.1)
        info = json.loads(found[0].with_name(found[0].name[:-10] + ".json").read_text())
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1100, "height": 900})
            page.set_default_timeout(PATIENCE)
            page.route(lambda url: not url.startswith(info["url"]), lambda route: route.abort())
            page.goto(f"{info['url']}doc/tree/{notebook}?token={info['token']}")
            wait_until_idle(page)
            yield page
    finally:
        server.terminate()
        server.wait()


def wait_until_idle(page):
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=PATIENCE)


def command(page, name):
    """One of JupyterLab's, as from its menus. It is started, and not waited for."""
    page.evaluate("name => { window.jupyterapp.commands.execute(name) }", name)


def finish(page, name):
    """Runs one of JupyterLab's commands, and waits for it."""
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def select_cell(page, index):
    page.evaluate(
        "n => { window.jupyterapp.shell.currentWidget.content.activeCellIndex = n }", index
    )


def run_cell(page, index):
    """Returns the text of the cell's output."""
    select_cell(page, index)
    finish(page, "notebook:run-cell")
    return page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea").inner_text()


def restart(page):
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    wait_until_idle(page)
