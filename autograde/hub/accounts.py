"""The Unix accounts of a hub."""

import contextlib
import grp
import os
import pwd
import secrets

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.people.people_sheet import refuse_rows
from autograde.hub.assignments.places import key_file, personal
from autograde.hub.layout import Layout
from autograde.hub.logins import HubUser
from autograde.hub.unix import find_account, run

FIRST_ORDINARY_UID, NOBODY_UID = 1000, 65534
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is easily taken for another


def is_ours(layout: Layout, login: str) -> bool:
    entry = find_account(login)
    return entry is not None and entry.pw_dir == str(layout.homes / login)


def accounts_to_make(layout: Layout, people: list[HubUser]) -> list[str]:
    """The grader's comes first. Raises if any name can't be used."""
    taken = find_account(layout.account) or _is_group(layout.account)
    if taken and not is_ours(layout, layout.account):
        raise CourseError(
            f"The name {layout.account}, which Formgrader's account would have, is in use. "
            "Give the course folder another name."
        )
    refuse_rows(
        [
            f"{person.where}: {person.login!r} is {clash}. Choose another login."
            for person in people
            if (clash := _clash(layout, person.login))
        ]
    )
    grader = [] if find_account(layout.account) else [layout.account]
    return grader + [person.login for person in people if _is_unmade(layout, person.login)]


def _clash(layout: Layout, login: str) -> str | None:
    if login == layout.account:
        return "the name of Formgrader's account"
    if entry := find_account(login):
        ordinary = entry.pw_uid >= FIRST_ORDINARY_UID and entry.pw_uid != NOBODY_UID
        return None if ordinary else "a system account"
    if _is_group(login):
        return "the name of a group on this machine"
    return None


def _is_group(name: str) -> bool:
    try:
        return bool(grp.getgrnam(name))
    except KeyError:
        return False


def _is_unmade(layout: Layout, login: str) -> bool:
    """Also true where an earlier run was killed before it set the password."""
    if not is_ours(layout, login):
        return find_account(login) is None
    entry = run("getent", "shadow", login, doing=f"look up the account {login}")
    return entry.split(":")[1] in ("!", "!!")


def make_accounts(layout: Layout, logins: list[str], undo: contextlib.ExitStack) -> None:
    """Each step leaves on `undo` what takes it back."""
    for login in logins:
        if not find_account(login):
            _add_account(layout, login, undo)
    passwords = {login: _new_password() for login in logins if login != layout.account}
    if not passwords:
        return
    # Written down first, so that no account is left with a password that nobody knows.
    before = layout.passwords.read_bytes() if layout.passwords.exists() else b"login,password\n"
    undo.callback(_save_passwords, layout, before)
    rows = [row for row in before.decode().splitlines() if row.split(",")[0] not in passwords]
    rows += [f"{login},{password}" for login, password in passwords.items()]
    _save_passwords(layout, "".join(f"{row}\n" for row in rows).encode())
    pairs = "".join(f"{login}:{password}\n" for login, password in passwords.items())
    run("chpasswd", input=pairs, doing="set the passwords")


def _add_account(layout: Layout, login: str, undo: contextlib.ExitStack) -> None:
    home = layout.homes / login
    kind = ["--system"] if login == layout.account else []
    # A home that was there before, as after a restore from a backup, is not ours to remove.
    restored = home.exists()
    options = ["--user-group", "--create-home", "--home-dir", str(home), "--shell", "/bin/bash"]
    run("useradd", *kind, *options, "--key", "UMASK=077", login, doing=f"make the account {login}")
    removal = ["userdel", *([] if restored else ["--remove"]), login]
    undo.callback(run, *removal, doing=f"remove the account {login}")
    home.chmod(0o700)


def give_keys(layout: Layout, people: list[HubUser]) -> None:
    """Only its owner and the grader can read a key. After a restore, an id may be another's."""
    graders = pwd.getpwnam(layout.account).pw_gid
    personal(layout.exchange).mkdir(exist_ok=True)
    for person in people:
        if not (path := key_file(layout.exchange, person.login)).exists():
            path.touch(0o400)
        if not path.stat().st_size:
            path.write_text(secrets.token_hex(32))
    for path in personal(layout.exchange).glob("*.key"):
        owner = find_account(path.stem)
        os.chown(path, owner.pw_uid if owner else 0, graders)
        path.chmod(0o440)


def _save_passwords(layout: Layout, content: bytes) -> None:
    write_whole(layout.passwords, content)
    layout.passwords.chmod(0o600)


def _new_password() -> str:
    return "-".join("".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(4))
