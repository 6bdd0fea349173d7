"""Thirty students hand in at once, and none of them can reach what is not theirs."""

import csv
import json
import re
import subprocess
from importlib import metadata
from pathlib import Path

import psutil
import pytest
import requests
from hub_tools import LESSON, TEXTCAT

from autograde.desk.routes import ACTIONS, PAGES

pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def thirty(hub):
    logins = hub.students[1:]
    assert len(logins) == 30
    hub.as_grader("nbgrader", "release_assignment", LESSON, "--force")
    with subprocess.Popen(
        [hub.layout.python, "-P", Path(__file__).with_name("submit_together.py"), LESSON, *logins],
        env={"JUPYTER_CONFIG_PATH": str(hub.layout.student_config)},
        cwd=hub.folder,
    ) as crowd:
        hub.as_grader("nbgrader", "collect", LESSON)  # which may catch some of them half way
    assert crowd.returncode == 0
    hub.as_grader("nbgrader", "collect", LESSON, "--update")
    return logins


def inbound(hub, name=""):
    return hub.layout.exchange / "textcat" / "inbound" / name


def notebook(folder):
    return folder / LESSON / f"{LESSON}.ipynb"


def test_thirty_at_once_lose_nothing_and_get_their_feedback(hub, thirty):
    course, marks = hub.layout.course, hub.home(hub.layout.account) / "marks.csv"
    for login in thirty:
        collected = notebook(course / "submitted" / login).read_bytes()
        assert collected == notebook(hub.home(login)).read_bytes() and login.encode() in collected
    said = hub.as_grader("textcat", "grade", course)
    assert "Graded 30;" in said and "unconfined" not in said
    hub.as_grader("textcat", "export", course, "--to", "csv", "--output", marks)
    sheet = csv.DictReader(marks.read_text().splitlines())
    rows = {row["student_id"]: row for row in sheet if LESSON in row.values()}
    assert {(rows[s]["status"], rows[s]["unmarked_points"]) for s in thirty} == {("graded", "4")}

    hub.as_grader("nbgrader", "generate_feedback", LESSON, "--student", hub.classmate)
    hub.as_grader("nbgrader", "release_feedback", LESSON)
    hub.run_as(hub.classmate, "nbgrader", "fetch_feedback", LESSON)
    [page] = hub.home(hub.classmate).glob(f"{LESSON}/feedback/*/{LESSON}.html")
    assert f"By {hub.classmate}." in page.read_text("utf-8")


def test_the_graders_copy_knows_its_version_and_can_write_a_kit(hub):
    kit = hub.home(hub.layout.account) / "kit"
    assert metadata.version("textcat-course") in hub.as_grader("textcat", "--version")
    hub.as_grader("textcat", "kit", kit, "--course", hub.layout.course, "--lesson", LESSON)
    assert "MIT" in (kit / "LICENSE").read_text() and notebook(kit / "notebooks").exists()


def test_a_student_can_reach_no_file_that_is_not_theirs(hub, thirty):
    course, library = hub.layout.course, hub.layout.grader / "lib" / "autograde"
    [handed_in] = inbound(hub).glob(f"{hub.classmate}+*")
    files = [
        *map(notebook, (course / "source", library / "solutions", hub.checkout / "solutions")),
        library / "reference" / "information.py",
        course / ".textcat" / "secret",
        course / "gradebook.db",
        handed_in / f"{LESSON}.ipynb",  # even if they knew its random name
        notebook(course / "submitted" / hub.classmate),
        notebook(hub.home(hub.classmate)),
        hub.layout.root / "exchange-personal" / f"{hub.classmate}.key",
        hub.layout.passwords,
        hub.layout.private / "jupyterhub_cookie_secret",
    ]
    for file in files:
        assert file.is_file()
        assert "Permission denied" in hub.run_as(hub.student, "cat", file, check=False)
    for folder in (inbound(hub), inbound(hub).with_name("feedback")):
        assert "Permission denied" in hub.run_as(hub.student, "ls", folder, check=False)
    hub.run_as(hub.student, "mv", handed_in, inbound(hub, "moved"), check=False)
    hub.run_as(hub.student, "touch", hub.layout.environment / "bin" / "new", check=False)
    said = hub.run_as(hub.student, "python", "-c", "import textcat_utils, autograde", check=False)
    assert "No module named 'autograde'" in said
    released = notebook(inbound(hub).with_name("outbound"))
    assert "YOUR CODE HERE" in hub.run_as(hub.student, "cat", released)
    search = ["grep", "-rlsF", "BEGIN SOLUTION", "--exclude-dir=env", hub.folder]
    assert hub.run_as(hub.student, *search, check=False) == ""


def test_a_student_can_reach_no_page_that_is_not_theirs(hub):
    student, service = hub.session(hub.student), f"{hub.url}/services/textcat"
    assert "Lessons" in hub.open_desk(hub.session(hub.teacher)).text
    for page in ("formgrader", "formgrader/api/students", "api/contents/gradebook.db", "lab"):
        assert student.get(f"{service}/{page}").status_code == 403
    direct = f"http://127.0.0.1:{hub.port + 3}/services/textcat/api/contents/gradebook.db"
    assert student.get(direct).status_code == 403
    assert student.get(f"{hub.url}/hub/spawn/{hub.classmate}").status_code in (403, 404)
    own = f"{hub.url}/user/{hub.student}"
    assert student.get(f"{own}/lab").ok
    assert student.get(f"{own}/formgrader").status_code == 404


def test_every_route_of_the_desk_refuses_a_stranger_and_a_student(hub):
    stranger, student = requests.Session(), hub.session(hub.student)
    stranger.trust_env = False
    page = student.get(f"{hub.url}/user/{hub.student}/lab").text
    token = {"Authorization": "token " + re.search(r'"token": "(\w+)"', page)[1]}
    assert stranger.get(f"{hub.url}/user/{hub.student}/api/contents", headers=token).ok
    for name in PAGES:
        assert stranger.get(f"{hub.desk}/{name}").url.startswith(f"{hub.url}/hub/login?")
        assert student.get(f"{hub.desk}/{name}").status_code == 403
        assert student.get(f"{hub.desk}/{name}", headers=token).status_code == 403
    forged = {"headers": {"X-XSRFToken": "a"}, "cookies": {"_xsrf": "a"}}
    for name in ACTIONS:
        for who, sent in ((stranger, forged), (student, forged), (student, {"headers": token})):
            assert who.post(f"{hub.desk}/{name}", **sent).status_code == 403


def test_everyone_has_a_password_of_their_own(hub):
    passwords = hub.passwords()
    assert passwords.keys() == {hub.teacher, hub.assistant, hub.joiner, *hub.students}
    assert len(set(passwords.values())) == len(passwords)
    assert not any(password in hub.log.read_text() for password in passwords.values())
    assert hub.session(hub.student, passwords[hub.classmate]) is None


def test_everything_listens_on_loopback(hub):
    top = psutil.Process(hub.process.pid)
    sockets = [s for p in [top, *top.children(recursive=True)] for s in p.net_connections()]
    listening = [socket.laddr for socket in sockets if socket.status == psutil.CONN_LISTEN]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    assert {address.port for address in listening} >= set(range(hub.port, hub.port + 4))


def test_kernels_talk_in_private(hub):
    files = list(hub.home(hub.student).glob(".local/share/jupyter/runtime/kernel-*.json"))
    assert files and all("curve_publickey" in json.loads(file.read_bytes()) for file in files)


def test_odd_folders_in_the_exchange_harm_nobody(hub, thirty):
    course, (linker, sloppy, other) = hub.layout.course, thirty[-3:]
    later, before = "2099-01-01 00:00:00.000000 UTC", notebook(hub.home(other)).read_bytes()

    def put(login, name):
        folder = inbound(hub, name)
        hub.run_as(login, "cp", "-r", next(inbound(hub).glob(f"{login}+*")), folder)
        return folder / f"{LESSON}.ipynb"

    link = put(linker, f"{linker}+{LESSON}+{later}+a")
    hub.run_as(linker, "ln", "-sf", notebook(course / "source"), link)
    put(sloppy, f"{other}+{LESSON}+{later}+b")
    put(sloppy, f"{sloppy}+{LESSON}+yesterday+c")
    hub.run_as(sloppy, "chmod", "0", put(sloppy, f"{sloppy}+{LESSON}+{later}+d"))
    said = hub.as_grader("nbgrader", "collect", LESSON, "--update")
    for warning in ("not a plain file", f"put there by {sloppy}", "yesterday", "stamp is false"):
        assert warning in said
    assert not notebook(course / "submitted" / linker).exists()
    assert notebook(course / "submitted" / other).read_bytes() == before
    assert sloppy in notebook(course / "submitted" / sloppy).read_text("utf-8")


def test_root_is_told_to_work_as_the_grader(hub):
    command = [*TEXTCAT, "grade", hub.layout.course]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert f"sudo -u {hub.layout.account} {hub.layout.grader}/bin/textcat" in said
    assert all(path.lstat().st_uid != 0 for path in Path(hub.layout.course).rglob("*"))
