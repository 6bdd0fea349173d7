"""What must be true of this machine before a hub is set up. Nothing here changes anything."""

import json
import os
import shlex
import shutil
import socket
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from autograde.common.errors import CourseError
from autograde.common.files import PACKAGE
from autograde.course.folder import CONFIG, PRIVATE
from autograde.course.lessons.catalogue import CHECKOUT
from autograde.handouts.kit import DISTRIBUTION
from autograde.hub.layout import Layout, inner_ports
from autograde.hub.logins import ACCOUNT_NAME
from autograde.hub.unix import SYSTEM_PATH, succeeds_as

STRANGER = "nobody"  # has the rights of an account that is yet to be made
PROXY = "configurable-http-proxy"


def check_programs() -> Path:
    """Names all that is missing at once. Returns the proxy."""
    missing = []
    if not all(map(find_spec, ("jupyterhub", "jupyterhub_idle_culler", "pip"))):
        missing.append(
            "JupyterHub and its culler: install this package again, with its extra `hub`. In a "
            "clone, that is `pip install '.[hub]'`."
        )
    proxy = shutil.which(PROXY, path=program_path())
    if not proxy or not shutil.which("node", path=program_path()):
        missing.append(
            f"JupyterHub's proxy: install Node.js and run `npm install -g {PROXY}`, or run "
            f"`conda install -c conda-forge {PROXY}`."
        )
    if not shutil.which("useradd", path=SYSTEM_PATH):
        missing.append("useradd: install your system's passwd or shadow-utils package.")
    if os.geteuid() != 0:
        missing.append("Root, to make accounts and start their servers: run this with sudo.")
    if missing or not proxy:
        raise CourseError("\n  ".join(["A hub needs the following.", *missing]))
    return Path(proxy)


def program_path() -> str:
    """sudo drops an activated environment from PATH."""
    return f"{Path(sys.executable).parent}:{os.environ.get('PATH', SYSTEM_PATH)}"


def check_place(layout: Layout) -> None:
    course, parent = layout.course, layout.course.parent
    if not ACCOUNT_NAME.fullmatch(layout.account):
        raise CourseError(
            f"Formgrader's account is named after the course folder, and {course.name!r} won't "
            "do. Start with a letter, and use up to 25 of a-z, 0-9, '.', '_' and '-'."
        )
    if set(str(parent)) & set(":\n"):
        raise CourseError(f"Home folders can't lie under {parent}, as it holds a ':'. Use /srv.")
    if not parent.is_dir():
        raise CourseError(f"There is no folder {parent}. Make it, or use /srv/{course.name}.")
    if not succeeds_as(STRANGER, "test", "-x", parent):
        raise CourseError(
            f"Other accounts can't enter {parent}, and the hub's folder goes beside the course. "
            f"Put the course somewhere like /srv/{course.name}."
        )
    if course.is_file() or (any(course.glob("*")) and not _is_course(course)):
        raise CourseError(
            f"{course} is not a course folder. Name a new folder, or make this one a course with "
            f"`textcat init {course}`."
        )
    if layout.root.exists() and not (layout.private.is_dir() and layout.root.stat().st_uid == 0):
        raise CourseError(f"{layout.root} is where the hub's files would go. Move it away.")


def _is_course(folder: Path) -> bool:
    return (folder / PRIVATE).is_dir() and (folder / CONFIG).is_file()


def check_answers_are_hidden(students: list[str]) -> None:
    """`students` are those who have accounts already, and so may have rights of their own."""
    for folder in _folders_with_answers():
        for account in [STRANGER, *students]:
            if succeeds_as(account, "test", "-x", folder):
                who = "Every account" if account == STRANGER else f"The student {account}"
                raise CourseError(
                    f"{who} can read the solutions in {folder}. Close it with "
                    f"`chmod 700 {shlex.quote(str(folder))}`, and see that no student owns it. "
                    "The hub makes Formgrader a private copy."
                )


def _folders_with_answers() -> list[Path]:
    if CHECKOUT:
        return [CHECKOUT]
    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    url = urlparse(origin.get("url", ""))
    clone = Path(url2pathname(url.path))  # that pip installed this from
    return [clone, PACKAGE] if url.scheme == "file" and clone.is_dir() else [PACKAGE]


def find_python(chosen: Path | None) -> Path:
    """One that every account can run, to build the students' environment on."""
    own = Path(sys.executable).resolve()
    names = ["python3", *(f"python3.{minor}" for minor in (13, 12, 11))]
    others = [Path(found) for name in names if (found := shutil.which(name, path=SYSTEM_PATH))]
    for python in [chosen.resolve()] if chosen else [own, *others]:
        if can_run(python):
            return python
    raise CourseError(
        f"Students' accounts can't use {chosen or own}. They need a Python of 3.11 or later that "
        "lies where everyone can read it, and so not under a home folder such as /root. Install "
        "your system's python3, or name another with --python."
    )


def can_run(python: Path) -> bool:
    test = "import sqlite3, ssl, sys, venv; sys.exit(sys.version_info < (3, 11))"
    return succeeds_as(STRANGER, python, "-I", "-c", test)


def check_ports(ip: str, port: int) -> None:
    for host, number in [(ip, port), *(("127.0.0.1", inner) for inner in inner_ports(port))]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, number), family=family).close()
        except OSError as error:
            raise CourseError(
                f"The hub can't listen on {host}, port {number}: {os.strerror(error.errno or 0)}. "
                "Check --ip, or choose another --port."
            ) from None
