"""What every page and action of the desk shares: log-in, a thread to work in, and its errors."""

import asyncio
import contextlib
import getpass
import math
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from tornado import web
from tornado.iostream import StreamClosedError

from autograde.actions.scheduling import date_version
from autograde.actions.telling import ActionResult
from autograde.common import times
from autograde.common.errors import ClashError, CourseError
from autograde.common.front_end import AT_THE_DESK
from autograde.common.reasons import NeedsReview
from autograde.course.folder import Course
from autograde.course.history import logged_time
from autograde.desk.course_now import CourseNow, LessonNow
from autograde.desk.jobs import Jobs
from autograde.desk.queue import Holds, QuestionQueue
from autograde.reports.rendering import render
from autograde.reports.similarity.comparison import Comparison

ON_A_HUB = "JUPYTERHUB_API_TOKEN" in os.environ
NAME_COOKIE = "textcat-marker"
POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'self'; base-uri 'none'"
)


@dataclass
class Desk:
    root: Path
    holds: Holds = field(default_factory=Holds)
    questions: dict[tuple[str, str], QuestionQueue] = field(default_factory=dict)  # as last opened
    comparisons: dict[str, tuple[LessonNow, Comparison]] = field(default_factory=dict)  # the same

    def __post_init__(self) -> None:
        self.now, self.jobs = CourseNow(self.root), Jobs(self.root)


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes


Reply = str | dict[str, Any] | Download  # a page, an answer for the script, or a file


def tell(result: ActionResult) -> Reply:
    """Return a reply that has the page show what an action said."""
    return {"said": list(result.sentences())}


def ask(question: str, choices: dict[str, dict[str, object]]) -> Reply:
    """Return a reply that shows buttons. Each sends the form again, with its fields added."""
    return {"question": question, "choices": choices}


def marker_of(handler: JupyterHandler) -> str:
    """Return the marker's name. On a laptop all have one token, so people say who they are."""
    if ON_A_HUB:
        return str(handler.current_user.username)
    return unquote(handler.get_cookie(NAME_COOKIE) or "").strip()[:60] or getpass.getuser()


class Request(JupyterHandler):
    """Calls the route's function in a thread, so that no request waits for another."""

    auth_resource = "contents"  # it can do whatever a change to the course's files could

    def initialize(self, desk: Desk, view: Callable[["Request"], Reply], method: str) -> None:
        self.desk, self.view, self.allowed = desk, view, method
        self.nonce, self.who = secrets.token_urlsafe(), ""

    @web.authenticated
    @authorized
    async def get(self) -> None:
        if self.get_argument("token", None):  # it has set its cookie, and need not stay in sight
            rest = {name: self.text(name) for name in self.request.arguments if name != "token"}
            self.redirect(f"{self.request.path}?{urlencode(rest)}" if rest else self.request.path)
        else:
            await self._answer()

    @web.authenticated
    @authorized
    async def post(self) -> None:
        await self._answer()

    async def _answer(self) -> None:
        if self.request.method != self.allowed:
            raise web.HTTPError(405)
        self.who, self.xsrf = marker_of(self), self.xsrf_token.decode()
        AT_THE_DESK.set(True)
        try:
            reply = await asyncio.to_thread(self.view, self)
        except (CourseError, NeedsReview, OSError) as error:
            self.set_status(409 if isinstance(error, ClashError) else 400)
            reply = {"error": str(error)}
            if isinstance(error, ClashError):
                choices = {"Save mine instead": {"seen": error.version}} if error.version else {}
                reply |= {"choices": choices, "stale": True}
            if self.allowed == "GET":
                reply = render("error.html", __package__, **self._common(), error=str(error))
        self.set_header("Content-Security-Policy", POLICY.format(self.nonce))
        self.set_header("Cache-Control", "no-store")
        if isinstance(reply, Download):
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header(
                "Content-Disposition", f"attachment; filename*=UTF-8''{quote(reply.name, '')}"
            )
        with contextlib.suppress(StreamClosedError):  # the person has left the page
            await self.finish(reply.content if isinstance(reply, Download) else reply)

    @property
    def course(self) -> Course:
        return self.desk.now.course()

    @property
    def logout_link(self) -> str:
        return os.environ.get("JUPYTERHUB_BASE_URL", "/") + "hub/logout"

    def link(self, page: str = "", **query: object) -> str:
        given = {name: value for name, value in query.items() if value}
        path = f"{self.base_url}desk/{page}".rstrip("/")
        return f"{path}?{urlencode(given)}" if given else path

    def page(self, template: str, **values: Any) -> str:
        course = self.course

        def typed(time: datetime | None) -> str:
            return f"{times.local(time, course.zone):%Y-%m-%dT%H:%M}" if time else ""

        values |= {
            "when": lambda time: times.shown(time.replace(second=0), course.zone),
            "typed": typed,
            "logged_time": logged_time,
            "date_version": date_version,
        }
        return render(template, __package__, **self._common() | {"course": course}, **values)

    def _common(self) -> dict[str, Any]:
        return {"request": self, "link": self.link, "hub": ON_A_HUB, "course": None}

    def text(self, name: str) -> str:
        return _as_typed(self.request.arguments.get(name, [b""])[-1])

    def texts(self, name: str) -> list[str]:
        """Return the value of each field that has this name."""
        return [_as_typed(value) for value in self.request.arguments.get(name, [])]

    def number(self, name: str) -> float | None:
        return read_number(self.text(name))

    def upload(self, name: str) -> tuple[str, bytes] | None:
        files = self.request.files.get(name)
        return (files[0].filename, files[0].body) if files else None


def _as_typed(value: bytes) -> str:
    """Decode a field. Tornado's own reading would drop some characters."""
    return value.decode(errors="replace").replace("\r\n", "\n").replace("\0", "").strip()


def read_number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").replace("−", "-")) if text.strip() else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise CourseError(f"{text[:20]!r} is not a number.")
    return number
