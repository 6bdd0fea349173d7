"""Run the system's programs, as root or as another account."""

import os
import pwd
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograde.common.errors import CourseError

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def run(
    *command: str | Path,
    doing: str,
    input: str = "",
    account: str | None = None,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Returns what it printed. `doing` completes "Could not ..."."""
    done = _run(command, input, account, variables)
    if done.returncode:
        said = "\n".join(done.stdout.splitlines()[-15:] + done.stderr.splitlines()[-15:])
        raise CourseError(f"Could not {doing}. {Path(command[0]).name} said:\n{said}")
    return done.stdout


def succeeds_as(account: str, *command: str | Path) -> bool:
    """Trying is surer than reading modes: it takes in parents, links, groups and ACLs."""
    try:
        return _run(command, "", account, None).returncode == 0
    except OSError:
        return False


def find_account(name: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        return None


def _run(
    command: tuple[str | Path, ...],
    input: str,
    account: str | None,
    variables: Mapping[str, str] | None,
) -> subprocess.CompletedProcess[str]:
    env = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8"}
    identity: dict[str, Any] = {}
    if account:
        entry = pwd.getpwnam(account)
        groups = os.getgrouplist(account, entry.pw_gid)
        identity = {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": groups}
        identity["start_new_session"] = True  # away from root's terminal
        env["HOME"] = entry.pw_dir
    return subprocess.run(
        command,
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        cwd="/",
        env=env | dict(variables or {}),
        **identity,
    )
