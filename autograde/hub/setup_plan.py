"""Work out what setting up a hub would do, and refuse before anything is changed."""

import fcntl
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.hub import checks
from autograde.hub.accounts import accounts_to_make, is_ours
from autograde.hub.address import Address, checked_url
from autograde.hub.layout import Layout
from autograde.hub.logins import HubUser, read_logins
from autograde.hub.software import has_this_grader
from autograde.hub.unix import find_account

FORMAT = 1


@dataclass(frozen=True)
class Plan:
    layout: Layout
    address: Address
    url: str  # under its domain; "" if it has none
    python: Path
    proxy: Path
    people: list[HubUser]
    new_accounts: list[str]
    adopted: list[str]  # joining now, with accounts that the hub did not make
    leaving: list[str]  # on the last roster, and not on this
    blocked: list[str]  # all who have ever left
    promoted: list[str]  # instructors who were not, on the last roster
    running: bool  # then only the roster changes

    @property
    def changes_access(self) -> bool:
        return any((self.new_accounts, self.adopted, self.leaving, self.promoted))


def make_plan(
    course: Path, roster: Path | None, address: Address, *, python: Path | None, hand_over: bool
) -> Plan:
    layout = Layout(course.resolve())
    listed = read_logins(roster) if roster else None
    proxy = checks.check_programs()
    checks.check_place(layout)
    before, blocked, domain = _last_start(layout)
    if address.domain is None and not address.shared_origin:
        address = replace(address, domain=domain)
    only_roster = bool(listed) and not hand_over and not python and address.domain == domain
    running = _is_running(layout, can_stay=only_roster)
    url = "" if running else checked_url(layout, address)
    if not (people := listed or before):
        raise CourseError("A new hub needs --roster FILE: a CSV with the columns login and role.")
    new = accounts_to_make(layout, people)
    others = [p for p in people if find_account(p.login) and not is_ours(layout, p.login)]
    checks.check_answers_are_hidden([person.login for person in others if not person.instructor])
    if not hand_over:
        _check_owner(layout)
    if not python and checks.can_run(layout.python):
        python = layout.python  # stay on the one that the students have
    base = checks.find_python(python)
    if not running:
        checks.check_ports(address.ip, address.port)
    logins, earlier = ({person.login for person in group} for group in (people, before))
    were_instructors = {person.login for person in before if person.instructor}
    return Plan(
        *(layout, address, url, base, proxy, people, new),
        adopted=[person.login for person in others if person.login not in earlier],
        leaving=sorted(earlier - logins),
        blocked=sorted((earlier | set(blocked)) - logins),
        promoted=[p.login for p in people if p.instructor and p.login not in were_instructors],
        running=running,
    )


def _is_running(layout: Layout, can_stay: bool) -> bool:
    """Say whether the hub is running. Raise an error if it would have to be stopped."""
    try:
        if layout.private.exists():
            os.close(lock_hub(layout))
    except CourseError:
        if can_stay and has_this_grader(layout):
            return True
        raise
    return False


def _check_owner(layout: Layout) -> None:
    if not layout.course.exists():
        return
    status, grader = layout.course.stat(), find_account(layout.account)
    if not grader or status.st_uid != grader.pw_uid or status.st_mode & 0o077:
        raise CourseError(
            f"{layout.course} must belong to Formgrader's account, {layout.account}, and be closed "
            "to every other. Add --hand-over to have its owner and mode changed so."
        )


def lock_hub(layout: Layout) -> int:
    """Lock the hub, and return a descriptor that holds the lock until it is closed."""
    descriptor = os.open(layout.private, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise CourseError(
            "This course's hub is running. Stop it, then run this again. Only --roster on its own "
            "can change a running hub, and only one that this release started."
        ) from None
    return descriptor


def _last_start(layout: Layout) -> tuple[list[HubUser], list[str], str | None]:
    """Return the last roster, all who have ever left it, and the last domain."""
    if not (path := layout.roster).exists():
        return [], [], None
    saved = json.loads(path.read_bytes())
    if saved["format"] > FORMAT:
        raise CourseError(f"{layout.root} was made by a newer textcat-course. Upgrade this one.")
    return [HubUser(**person) for person in saved["people"]], saved["blocked"], saved.get("domain")


def save_roster(plan: Plan) -> None:
    saved = {
        "format": FORMAT,
        "people": list(map(asdict, plan.people)),
        "blocked": plan.blocked,
        "domain": plan.address.domain,
    }
    write_whole(plan.layout.roster, json.dumps(saved, indent=1).encode())
