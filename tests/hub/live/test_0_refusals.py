"""What `textcat hub` refuses, it refuses before it has made anything."""

import contextlib
import shutil
import socket
import sys

import pytest
from hub_tools import Hub

from autograde.common.errors import CourseError
from autograde.hub.accounts import make_accounts

pytestmark = pytest.mark.hub


@pytest.fixture
def bare(site):
    (folder := site.folder / "bare").mkdir()
    bare = Hub(folder)
    try:
        yield bare
        assert bare.accounts() == [] and not bare.layout.root.exists()
    finally:
        bare.remove()


def test_it_lists_the_accounts_and_asks_first(bare):
    said = bare.refusal("--roster", bare.roster([bare.student]), answer="n\n")
    logins = ", ".join([bare.layout.account, bare.teacher, bare.assistant, bare.student])
    assert f"to create (4): {logins}" in said
    assert "Nothing was changed" in said and not bare.layout.course.exists()


def test_a_bad_row_is_named(bare):
    said = bare.refusal("--roster", bare.roster([bare.student, "nobody"]), "--yes")
    assert "roster.csv, line 5: 'nobody' is a system account" in said


def test_a_missing_proxy_is_explained(bare):
    said = bare.refusal("--roster", bare.roster([]), "--yes", PATH=str(bare.folder))
    assert "npm install -g configurable-http-proxy" in said


def test_solutions_that_students_could_read_are_not_hidden_for_you(bare):
    bare.checkout.chmod(0o755)
    assert f"chmod 700 {bare.checkout}" in bare.refusal("--roster", bare.roster([]), "--yes")
    assert bare.checkout.stat().st_mode & 0o777 == 0o755


def test_a_python_that_students_cannot_read_is_explained(bare):
    python = shutil.copy(sys.executable, bare.checkout / "python")
    said = bare.refusal("--roster", bare.roster([]), "--yes", "--python", python)
    assert f"Students' accounts can't use {python}" in said


def test_a_busy_port_is_named(bare):
    with socket.create_server(("127.0.0.1", bare.port + 2)):
        assert f"port {bare.port + 2}" in bare.refusal("--roster", bare.roster([]), "--yes")


def test_a_course_of_yours_is_not_taken_unasked(bare):
    (bare.layout.course / ".textcat").mkdir(parents=True)
    (bare.layout.course / "nbgrader_config.py").touch()
    assert "--hand-over" in bare.refusal("--roster", bare.roster([]), "--yes")
    assert bare.layout.course.stat().st_uid == 0


def test_a_failure_part_way_takes_the_new_accounts_back(bare):
    for folder in (bare.layout.homes, bare.layout.private):
        folder.mkdir(parents=True)
    with pytest.raises(CourseError, match="useradd said"), contextlib.ExitStack() as undo:
        make_accounts(bare.layout, [bare.teacher, bare.student, bare.login("not:allowed")], undo)
    assert list(bare.layout.homes.iterdir()) == []
    shutil.rmtree(bare.layout.root)
