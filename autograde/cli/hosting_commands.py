"""Commands that get the course to students."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograde.cli.console import CoursePath, FromCourse, Lessons, console, print_faults
from autograde.common.errors import CourseError

if TYPE_CHECKING:
    from autograde.hub.address import Address
    from autograde.hub.setup_plan import Plan


def kit(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or a kit.", show_default=False)
    ],
    lessons: Lessons = None,
    course: FromCourse = None,
    colab: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Make the notebooks set themselves up on Colab, from the GitHub repository or web "
            "folder where you will publish the kit. Remembered.",
        ),
    ] = None,
    instant_answers: Annotated[
        bool,
        typer.Option(
            "--instant-answers",
            help="For self-study, without --course: `check` says at once if a guess is right.",
        ),
    ] = False,
) -> None:
    """Write all that students get: notebooks, an installable textcat_utils, an environment file.

    Run it again to update the kit. It leaves alone any file that you have edited there.
    """
    from autograde.course.folder import open_course
    from autograde.handouts.kit import make_kit
    from autograde.reports.rendering import counted

    opened = open_course(course) if course else None
    made = make_kit(folder, opened, lessons or [], colab, instant_answers=instant_answers)
    for name in made.kept:
        console.print(f"Kept your edited {name}. Delete it to take the new one.")
    count = counted(len(made.lessons), "lesson")
    console.print(f"Wrote {count} to {folder}. Its README tells students how to start.")
    if made.site:
        console.print(f"For Colab, publish it so that anyone can fetch {made.site.package}")
    print_faults(made.faults)


def hub(
    course: CoursePath,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of logins and roles. Default: the last one."),
    ] = None,
    ip: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int,
        typer.Option(min=1, max=65532, metavar="N", help="The port to listen on."),
    ] = 8000,
    domain: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Give each server and the desk an origin of its own, under this name. Remembered.",
        ),
    ] = None,
    shared_origin: Annotated[
        bool, typer.Option("--shared-origin", help="Accept the risk of a hub with no --domain.")
    ] = False,
    plain_http: Annotated[
        bool, typer.Option("--plain-http", help="Accept the risk of a hub with no certificate.")
    ] = False,
    python: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The Python for students' servers.")
    ] = None,
    hand_over: Annotated[
        bool,
        typer.Option("--hand-over", help="Give an existing course folder to Formgrader's account."),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask before making accounts.")] = False,
    config_only: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only write the configuration, for a hub that you have."),
    ] = None,
) -> None:
    """Set up and start a JupyterHub for the course, making the course if it is new. Needs root.

    Run it again to restart the hub. With --roster, it adds and drops people on a running one.
    """
    from autograde.hub.address import Address

    address = Address(ip, port, domain, shared_origin, plain_http)
    if config_only:
        _configure_existing_hub(course, roster, address, config_only)
        return
    if sys.platform != "linux":
        raise CourseError("A hub needs Linux. For laptops, use `textcat kit`.")
    from autograde.hub.setup_plan import make_plan
    from autograde.hub.start import become_hub, change_roster, set_up

    plan = make_plan(course, roster, address, python=python, hand_over=hand_over)
    layout = plan.layout
    _print_plan(plan, hand_over)
    if (plan.changes_access or hand_over) and not yes:
        try:
            agreed = typer.confirm("Go ahead?")
        except typer.Abort:
            agreed = False
        if not agreed:
            raise CourseError("Nothing was changed. To go ahead without being asked, add --yes.")
    if plan.running:
        change_roster(plan)
    else:
        set_up(plan, hand_over=hand_over, say=console.print)
    if plan.new_accounts:
        console.print(f"Each new account's password is in {layout.passwords}.")
    if plan.running:
        console.print("The running hub now has this roster.", style="bold")
        return
    host = f"[{ip}]" if ":" in ip else ip
    where = plan.url or f"{host}:{port}"
    console.print(f"Starting the hub at {where}. Stop it with Ctrl-C.", style="bold")
    become_hub(layout)


def _print_plan(plan: "Plan", hand_over: bool) -> None:
    from autograde.hub.checks import can_run

    layout = plan.layout
    if not layout.course.exists():
        console.print(f"A new course will be made in {layout.course}.")
    elif hand_over:
        console.print(f"{layout.course} will belong to {layout.account}, and be closed to others.")
    console.print(f"The hub's files and the home folders go in {layout.root}.")
    if not layout.python.exists():
        own = Path(sys.executable).resolve()
        console.print(f"Students' servers will run on {plan.python}.")
        if not can_run(own):
            console.print(f"  Their accounts can't read the Python that runs this, {own}.")
    groups = {
        "Unix accounts to create": plan.new_accounts,
        "Existing accounts to let in, with their own passwords": plan.adopted,
        "New instructors, who will see all solutions and marks": plan.promoted,
        "No longer able to log in; their files and marks are kept": plan.leaving,
    }
    for heading, logins in groups.items():
        if logins:
            console.print(f"{heading} ({len(logins)}): {', '.join(logins)}", soft_wrap=False)


def _configure_existing_hub(
    course: Path, roster: Path | None, address: "Address", folder: Path
) -> None:
    from autograde.course.folder import open_course
    from autograde.hub.configuration import (
        ENCRYPTED,
        MANAGED_CONFIG,
        SERVICE_CONFIG,
        write_for_existing_hub,
    )
    from autograde.hub.enrol import enrol_users
    from autograde.hub.layout import inner_ports
    from autograde.hub.logins import read_logins
    from autograde.hub.panel import NAME

    if not roster:
        raise CourseError("--config-only needs --roster FILE, to know who the instructors are.")
    people, opened = read_logins(roster, unix_names=False), open_course(course)
    url = address.public_url(has_certificate=False)
    service = write_for_existing_hub(
        opened, people, inner_ports(address.port).formgrader, folder, url
    )
    enrol_users(opened, people)
    folder = folder.resolve()
    console.print(
        f"Wrote the configuration, and put the students in the gradebook. What is left:\n"
        f"1. Make the account {service.account}, give it {service.course}, and close that and "
        f"this installation to students.\n"
        f"2. End jupyterhub_config.py with: load_subconfig({str(folder / SERVICE_CONFIG)!r})\n"
        f"   If your authenticator manages groups or roles, see {folder / MANAGED_CONFIG}.\n"
        f"3. Install the kit and {folder / NAME} in the students' environment, and copy what "
        f"is in {folder / 'student'} into its etc/jupyter.\n"
        f"4. Make the exchange folder that {folder / 'student' / 'nbgrader_config.py'} names.\n"
        f"5. Add {ENCRYPTED} to c.Spawner.args, if students share a machine."
    )
