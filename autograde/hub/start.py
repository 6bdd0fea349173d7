"""Carry out a plan, and start JupyterHub."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

from filelock import BaseFileLock, FileLock

from autograde.common.files import write_whole
from autograde.hub import configuration
from autograde.hub.accounts import give_keys, make_accounts
from autograde.hub.checks import program_path
from autograde.hub.configuration import MANAGED_CONFIG, SERVICE_CONFIG, Service, write_files
from autograde.hub.layout import Layout, inner_ports
from autograde.hub.restored import return_files_to_owners
from autograde.hub.setup_plan import Plan, lock_hub, save_roster
from autograde.hub.software import install_environment, install_grader
from autograde.hub.unix import run


def set_up(plan: Plan, *, hand_over: bool, say: Callable[[str], None]) -> None:
    """If a step fails, the accounts and the course that this run made are taken back."""
    layout = plan.layout
    os.umask(0o022)  # students must be able to read what is installed and released
    layout.private.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.set_inheritable(lock_hub(layout), True)  # JupyterHub will hold it while it runs
    layout.homes.mkdir(mode=0o711, exist_ok=True)
    say("Getting the students' environment ready. The first time, this takes a few minutes.")
    install_environment(layout, plan.python)
    with _accounts_locked(layout), contextlib.ExitStack() as undo:
        say("Setting up the accounts and the course.")
        make_accounts(layout, plan.new_accounts, undo)
        return_files_to_owners(layout)
        install_grader(layout)
        write_files(
            layout.grader / "config", configuration.grader_config(layout.exchange, layout.course)
        )
        if hand_over or not layout.course.exists():
            give_course_to_grader(layout, undo)
        service = Service(
            *(_enrol(plan), layout.course, layout.account, layout.python),
            *(layout.grader_variables, inner_ports(plan.address.port).formgrader, layout.roster),
            hub_url=plan.url,
        )
        _make_exchange(layout, service.course_id)
        give_keys(layout, plan.people)
        _write_configuration(plan, service)
        save_roster(plan)
        undo.pop_all()


def change_roster(plan: Plan) -> None:
    """Of a running hub, which follows the saved one."""
    os.umask(0o022)
    with _accounts_locked(plan.layout), contextlib.ExitStack() as undo:
        make_accounts(plan.layout, plan.new_accounts, undo)
        return_files_to_owners(plan.layout)
        _enrol(plan)
        give_keys(plan.layout, plan.people)
        save_roster(plan)
        undo.pop_all()


def _accounts_locked(layout: Layout) -> BaseFileLock:
    return FileLock(layout.private / "accounts.lock")


def give_course_to_grader(layout: Layout, undo: contextlib.ExitStack) -> None:
    course = layout.course
    if course.exists():
        was = course.stat()
        undo.callback(course.chmod, was.st_mode)
        undo.callback(_chown, course, f"{was.st_uid}:{was.st_gid}")
    else:
        course.mkdir()
        undo.callback(shutil.rmtree, course)
    course.chmod(0o700)
    _chown(course, f"{layout.account}:")


def _chown(folder: Path, owner: str) -> None:
    run("chown", "-hR", owner, folder, doing=f"change the owner of {folder}")


def _enrol(plan: Plan) -> str:
    layout = plan.layout
    job = {
        "course": str(layout.course),
        "people": list(map(asdict, plan.people)),
        "command": shlex.join(["sudo", "-u", layout.account, f"{layout.grader}/bin/textcat"]),
    }
    printed = run(
        *(layout.python, "-P", "-m", "autograde.hub.enrol"),
        input=json.dumps(job),
        account=layout.account,
        variables=layout.grader_variables,
        doing="set up the course",
    )
    return printed.splitlines()[-1]


def _make_exchange(layout: Layout, course_id: str) -> None:
    """nbgrader's own modes, with the sticky bit wherever students can write."""
    layout.exchange.mkdir(exist_ok=True)
    layout.exchange.chmod(0o1777)
    course = layout.exchange / course_id
    modes = {"": "755", "outbound": "755", "inbound": "3733", "feedback": "711"}
    for name, mode in modes.items():
        # Not as root, who would follow a link that someone had left here.
        make = ["install", "-d", "-m", mode, str(course / name)]
        run(*make, account=layout.account, doing="make the exchange")


def _write_configuration(plan: Plan, service: Service) -> None:
    layout = plan.layout
    write_files(
        layout.student_config, configuration.student_config(layout.exchange, service.course_id)
    )
    write_files(layout.private, configuration.service_files(service, layout.private, our_hub=True))
    if not layout.site_config.exists():
        write_whole(layout.site_config, configuration.render("site"))
    hub = configuration.render(
        "hub",
        plan=plan,
        hub_url=f"http://127.0.0.1:{inner_ports(plan.address.port).hub}",
        proxy_url=f"http://127.0.0.1:{inner_ports(plan.address.port).proxy}",
        service=service.course_id,
        terminal=configuration.TERMINAL,
        encrypted=configuration.ENCRYPTED,
        site=layout.site_config,
        ordinary=layout.private / SERVICE_CONFIG,
        managed=layout.private / MANAGED_CONFIG,
    )
    write_whole(layout.hub_config, hub)


def become_hub(layout: Layout) -> NoReturn:
    """In place of this process, so that Ctrl-C and a service manager's signals reach it."""
    sys.stdout.flush()
    # A script's background job ignores Ctrl-C. The hub's services would too, and be slow to stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(layout.private)
    command = [sys.executable, "-P", "-m", "jupyterhub", "--config", layout.hub_config.name]
    os.execve(sys.executable, command, os.environ | {"PATH": program_path()})
