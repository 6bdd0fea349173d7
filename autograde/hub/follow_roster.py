"""Keep a hub's groups equal to a course's roster, through JupyterHub's REST API.

The hub runs a copy of this file as a service, on its own Python, which may not have `autograde`.
Its arguments are the roster's file, the course's id, and "create" if instructors may be made users.
"""

import contextlib
import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests

# Seconds between looks at the hub. Someone can join a group only once the hub knows them, which
# may not be until their first log-in. A change of the roster is followed at once.
USUAL_WAIT, WAIT_FOR_AN_INSTRUCTOR = 60, 5


class HubApi:
    def __init__(self) -> None:
        self.session = requests.Session()
        self.session.trust_env = False  # the hub is reached without any proxy
        self.session.headers["Authorization"] = f"token {os.environ['JUPYTERHUB_API_TOKEN']}"
        self.session.headers["Accept"] = "application/jupyterhub-pagination+json"
        if os.environ.get("JUPYTERHUB_SSL_CERTFILE"):  # the hub has `internal_ssl`
            files = os.environ["JUPYTERHUB_SSL_CERTFILE"], os.environ["JUPYTERHUB_SSL_KEYFILE"]
            self.session.cert, self.session.verify = files, os.environ["JUPYTERHUB_SSL_CLIENT_CA"]

    def call(
        self, method: str, path: str, body: Any = None, *, may_be_missing: bool = False
    ) -> Any:
        url = os.environ["JUPYTERHUB_API_URL"].rstrip("/") + path
        answer = self.session.request(method, url, json=body, timeout=30)
        if answer.status_code == 404 and may_be_missing:
            return None
        if not answer.ok:
            raise OSError(f"{method} {path} gave {answer.status_code}: {answer.text[:200]}")
        return answer.json()

    def users(self) -> set[str]:
        names: set[str] = set()
        page = {"offset": 0}
        while page:
            answer = self.call("GET", f"/users?offset={page['offset']}")
            names.update(user["name"] for user in answer["items"])
            page = answer["_pagination"]["next"]
        return names

    def set_members(self, group: str, wanted: set[str]) -> None:
        path = f"/groups/{quote(group, safe='')}"
        found = self.call("GET", path, may_be_missing=True) or self.call("POST", path)
        members = set(found["users"])
        for method, users in (("DELETE", members - wanted), ("POST", wanted - members)):
            if users:
                self.call(method, f"{path}/users", {"users": sorted(users)})


def follow(hub: HubApi, roster: Path, course: str, *, create: bool) -> bool:
    """Bring both groups up to date. Say whether every instructor is now in theirs."""
    people = json.loads(roster.read_bytes())["people"]
    instructors = {each["login"] for each in people if each["instructor"]}
    students = {each["login"] for each in people if not each["instructor"]}
    known = hub.users()
    hub.set_members(f"formgrade-{course}", instructors & known)
    hub.set_members(f"nbgrader-{course}", students & known)
    if create and instructors - known:
        hub.call("POST", "/users", {"usernames": sorted(instructors - known)})
        hub.set_members(f"formgrade-{course}", instructors)
    return create or instructors <= known


def main(roster: Path, course: str, *, create: bool) -> None:
    hub, version, next_look = HubApi(), None, 0.0
    while True:
        try:
            changed = roster.stat().st_mtime_ns
            if changed != version or time.monotonic() > next_look:
                complete = follow(hub, roster, course, create=create)
                version = changed
                next_look = time.monotonic() + (USUAL_WAIT if complete else WAIT_FOR_AN_INSTRUCTOR)
        except (OSError, ValueError) as error:
            print(
                f"The groups of {course} are not up to date: {error}. If your authenticator "
                "manages groups, use textcat_managed.py in place of textcat_service.py.",
                file=sys.stderr,
                flush=True,
            )
            time.sleep(WAIT_FOR_AN_INSTRUCTOR)
        time.sleep(0.2)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):  # which is how the hub stops its services
        main(Path(sys.argv[1]), sys.argv[2], create="create" in sys.argv[3:])
