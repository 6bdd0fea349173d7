"""One hub for all of these tests, set up as the manual says. They run in order, in one process."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hub_tools import Hub


@pytest.fixture(scope="session")
def site():
    """Not in pytest's own temporary folder, which other accounts can't enter."""
    assert os.geteuid() == 0, "These tests make Unix accounts, so they need root."
    assert shutil.which("chromium"), "These tests need chromium on PATH."
    site = Hub(Path(tempfile.mkdtemp(prefix="textcat-hub-test-")))
    try:
        yield site
    finally:
        site.remove()


@pytest.fixture(scope="session")
def hub(site):
    site.start("--roster", site.roster(site.students), "--yes")
    return site
