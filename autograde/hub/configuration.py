"""The configuration files for JupyterHub, for students' servers and for Formgrader's."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.folder import Course
from autograde.course.output_guard import check_place
from autograde.hub.layout import Layout
from autograde.hub.logins import ACCOUNT_NAME, HubUser
from autograde.hub.panel import MODULE, NAME, panel_files

SERVICE_CONFIG = "textcat_service.py"
MANAGED_CONFIG = "textcat_managed.py"
FOLLOWER = "textcat_roster.py"
# Not a login shell, which would set PATH afresh and lose `python` and `textcat`.
TERMINAL = "--ServerApp.terminado_settings=shell_command=/bin/bash"
# Or any account on the machine could listen to what a kernel prints.
ENCRYPTED = "--MappingKernelManager.transport_encryption=auto"
NEWS = "@jupyterlab/apputils-extension:announcements"


@dataclass(frozen=True)
class Service:
    """Formgrader, as JupyterHub starts it."""

    course_id: str
    course: Path
    account: str
    python: Path
    variables: dict[str, str]
    port: int
    roster: Path  # which the hub reads again when it changes
    hub_url: str = ""  # under which each server is to have a subdomain

    def __post_init__(self) -> None:
        if not ACCOUNT_NAME.fullmatch(self.course_id.lower()):
            raise CourseError(
                f"The course's id, {self.course_id!r}, can't name a service. Set "
                'c.CourseDirectory.course_id = "textcat", or the like, in its nbgrader_config.py.'
            )


def render(template: str, **values: Any) -> bytes:
    """Every value goes into a template as a Python literal, so no name or path can become code."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("autograde.hub"),
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: repr(str(value) if isinstance(value, Path) else value),
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    return templates.get_template(f"{template}.py.jinja").render(values).encode()


def service_files(service: Service, folder: Path, *, our_hub: bool) -> dict[str, bytes]:
    """Return the files, to be put in `folder`, that add the course to a hub.

    In a hub of ours, the roster's instructors are made users before they first log in.
    """
    values = {
        "service": service,
        "url": f"http://127.0.0.1:{service.port}",
        # The last is so that access ends soon after it is taken away.
        "options": [TERMINAL, ENCRYPTED, "--HubAuth.cache_max_age=10"],
        "follower": folder / FOLLOWER,
        "follower_options": ["create"] if our_hub else [],
        "user_scopes": ["list:users", "admin:users"] if our_hub else ["list:users"],
    }
    return {
        SERVICE_CONFIG: render("service", **values),
        MANAGED_CONFIG: render("managed", **values),
        FOLLOWER: Path(__file__).with_name("follow_roster.py").read_bytes(),
    }


def student_config(exchange: Path, course_id: str | None) -> dict[str, bytes]:
    """With no `course_id`, students see every course in the exchange."""
    return {
        "nbgrader_config.py": render("student", exchange=exchange, course_id=course_id),
        **_without(["formgrader", "course-list", "create-assignment"]),
    }


def grader_config(exchange: Path, course: Path) -> dict[str, bytes]:
    return {
        "nbgrader_config.py": render("grader", exchange=exchange, course=course),
        **_without(
            ["assignment-list", "course-list"], {"autograde.desk": True, MODULE: False}, [NAME]
        ),
    }


def _without(
    parts: list[str], added: Mapping[str, bool] = {}, others: Sequence[str] = ()
) -> dict[str, bytes]:
    """Turns off parts of nbgrader, both in the page and in the server behind it."""
    page = {f"@jupyter/nbgrader:{part}": True for part in parts} | dict.fromkeys(
        [NEWS, *others], True
    )
    server = {
        f"nbgrader.server_extensions.{part.replace('-', '_')}": False
        for part in parts
        if part != "create-assignment"  # it has no server side
    } | dict(added)
    files = {
        "labconfig/page_config.d/textcat.json": {"disabledExtensions": page},
        "jupyter_server_config.d/textcat.json": {"ServerApp": {"jpserver_extensions": server}},
    }
    return {name: json.dumps(content, indent=2).encode() + b"\n" for name, content in files.items()}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)


def write_for_existing_hub(
    course: Course, people: list[HubUser], port: int, folder: Path, hub_url: str = ""
) -> Service:
    """Formgrader will run on the Python that runs this."""
    folder, root = folder.resolve(), course.root.resolve()
    check_place(course, folder)
    if any(folder.glob("*")) and not (folder / SERVICE_CONFIG).exists():
        raise CourseError(f"{folder} holds other files. Name a new or empty folder.")
    exchange = course.exchange
    python = Path(sys.executable)
    variables = {
        "PATH": f"{python.parent}:/usr/local/bin:/usr/bin:/bin",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "JUPYTER_CONFIG_PATH": str(folder / "grader"),
    }
    id = course.directory.course_id
    service = Service(
        id, root, Layout(root).account, python, variables, port, folder / "roster.json", hub_url
    )
    write_files(folder, service_files(service, folder, our_hub=False))
    roles = [{"login": person.login, "instructor": person.instructor} for person in people]
    write_whole(service.roster, json.dumps({"people": roles}, indent=1).encode())
    write_files(folder / NAME, panel_files())
    write_files(folder / "student", student_config(exchange, None))
    write_files(folder / "grader", grader_config(exchange, root))
    return service
