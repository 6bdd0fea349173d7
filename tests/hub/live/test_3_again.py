"""Starting again with a changed roster, and joining a hub that is already there."""

import subprocess
import sys

import pytest
from hub_tools import LESSON

pytestmark = pytest.mark.hub
EXISTING = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.Authenticator.allowed_users = {users!r}
c.JupyterHub.services = [{{"name": "theirs", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [{{"name": "theirs", "services": ["theirs"], "scopes": ["groups"]}}]
{more}
{last_line}
"""
PLAIN = 'c.JupyterHub.load_groups = {"theirs": {"users": []}}'
MANAGED = """
from jupyterhub.auth import PAMAuthenticator

class Managing(PAMAuthenticator):
    manage_groups = manage_roles = True
    auth_refresh_age = 1e-9

    async def authenticate(self, handler, data):
        if await super().authenticate(handler, data):
            return {"name": data["username"]} | await self.refresh_user(None)

    async def refresh_user(self, user, handler=None):
        return {"groups": ["theirs"], "roles": [{"name": "user"}]}

c.JupyterHub.authenticator_class = Managing
"""


def test_a_changed_roster_keeps_what_is_there(hub):
    joiner, leaver, helper = hub.login("late"), hub.students[2], hub.students[3]
    staying = [login for login in hub.students if login not in (leaver, helper)]
    roster = hub.roster([*staying, joiner, hub.teacher], instructors=[helper])
    assert "hub is running" in hub.refusal("--yes")
    passwords, secret = hub.passwords(), (hub.layout.course / ".textcat" / "secret").read_bytes()
    was_teacher, has_left = hub.session(hub.teacher), hub.session(leaver)
    assert hub.open_desk(was_teacher).ok and "/home" in has_left.get(f"{hub.url}/hub/home").url
    hub.run_as(leaver, "touch", "work")
    hub.stop()
    # As after a restore on another machine, where this student's files have an old user id.
    subprocess.run(["/usr/sbin/userdel", "--force", moved := hub.classmate], check=True)
    del passwords[moved]
    [handed_in] = hub.layout.exchange.glob(f"textcat/inbound/{moved}+*")

    with (hub.layout.private / "site_config.py").open("a") as settings:
        settings.write("c.IdleCuller.timeout = 4\n")

    hub.start("--roster", roster, "--yes", "--hand-over")
    assert f"to create (2): {moved}, {joiner}\n" in hub.log.read_text()
    assert hub.passwords().items() > passwords.items()
    assert hub.home(moved).owner() == handed_in.owner() == moved and hub.session(moved)
    assert hub.session(joiner) and hub.session(hub.student)
    assert "Lessons" in hub.open_desk(hub.session(helper)).text
    assert hub.open_desk(was_teacher).status_code == 403
    assert hub.session(leaver) is None
    for page in ("spawn", f"spawn/{leaver}"):  # a browser that was still logged in
        assert has_left.get(f"{hub.url}/hub/{page}").url.startswith(f"{hub.url}/hub/login")
    assert (hub.home(leaver) / "work").exists()
    assert (hub.layout.course / ".textcat" / "secret").read_bytes() == secret
    said = hub.as_grader(
        "textcat", "due", hub.layout.course, "--lesson", "1", "--at", "2027-02-05 UTC"
    )
    assert f"{LESSON}: due Fri 2027-02-05 23:59:59 UTC" in said


def test_an_idle_server_is_stopped(hub):
    hub.session(hub.student).get(f"{hub.url}/hub/spawn")
    hub.wait_until(lambda: f"Culling server {hub.student}" in hub.log.read_text())
    hub.wait_until(lambda: not hub.has_server(hub.student))


def test_an_instructor_is_changed_on_a_running_hub(hub):
    was = hub.session(hub.students[3])
    assert hub.open_desk(was).ok
    hub.change_roster(hub.roster(hub.students))
    hub.wait_until(lambda: hub.open_desk(hub.session(hub.teacher)).ok)
    assert hub.session(hub.students[2])
    hub.wait_until(lambda: hub.open_desk(was).status_code == 403)


def test_our_hub_takes_an_authenticator_that_manages_groups(hub):
    hub.stop()
    settings = hub.layout.site_config.read_text()
    hub.layout.site_config.write_text(settings + MANAGED + "Managing.manage_roles = False")
    try:
        hub.start()
        assert hub.open_desk(hub.session(hub.teacher)).ok
        assert hub.open_desk(hub.session(hub.student)).status_code == 403
    finally:
        hub.layout.site_config.write_text(settings)


@pytest.mark.parametrize(
    "more",
    [PLAIN, MANAGED, MANAGED + "Managing.manage_roles = False"],
    ids=["plain", "managed", "groups only"],
)
def test_the_configuration_alone_adds_the_course_to_an_existing_hub(hub, more):
    hub.stop()
    roster, course = hub.roster([hub.student, hub.classmate]), hub.layout.course
    ours, theirs = hub.home(hub.layout.account) / "config", hub.folder / f"existing-{len(more)}"
    options = ["--roster", roster, "--port", hub.port, "--config-only", ours]
    assert "load_subconfig" in hub.as_grader("textcat", "hub", course, *options)
    theirs.mkdir(mode=0o700)
    last_line = f"load_subconfig({str(ours / 'textcat_service.py')!r})"
    if more != PLAIN:
        last_line = f"import runpy; runpy.run_path('{ours}/textcat_managed.py', dict(c=c))"
    token = hub.passwords()[hub.teacher] * 2
    (theirs / "jupyterhub_config.py").write_text(
        EXISTING.format(
            ports=range(hub.port, hub.port + 3),
            users={hub.teacher, hub.student},
            token=token,
            more=more,
            last_line=last_line,
        )
    )
    hub.launch([sys.executable, "-m", "jupyterhub"], cwd=theirs)
    teacher = hub.session(hub.teacher)
    page = teacher.get(f"{hub.url}/services/textcat/formgrader")
    assert "Manage Assignments" in page.text and "warning-exchange" not in page.text
    assert hub.open_desk(hub.session(hub.student)).status_code == 403
    groups = teacher.get(f"{hub.url}/hub/api/groups", headers={"Authorization": f"token {token}"})
    expected = {"theirs": [hub.student, hub.teacher]}
    if more == PLAIN:
        expected = {"theirs": [], "nbgrader-textcat": [hub.student]}
    if more != MANAGED:
        expected["formgrade-textcat"] = [hub.teacher]
    assert {group["name"]: sorted(group["users"]) for group in groups.json()} == expected
    assert hub.open_desk(teacher).ok
    for login in (hub.classmate, hub.assistant):  # on the roster, but not allowed by the hub
        assert hub.session(login) is None
    options[1] = hub.roster([hub.teacher], instructors=[hub.student])
    hub.as_grader("textcat", "hub", course, *options)
    hub.wait_until(lambda: hub.open_desk(teacher).status_code == 403)
    hub.wait_until(lambda: hub.open_desk(hub.session(hub.student)).ok)
