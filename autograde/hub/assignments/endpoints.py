"""What the panel asks of a student's server."""

import asyncio
import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from nbgrader.exchange import ExchangeError
from nbgrader.server_extensions.assignment_list.handlers import AssignmentList
from tornado import web

from .students_lessons import StudentAccount
from .update import TO_READ

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def add_routes(server: Any) -> None:
    student = StudentAccount(AssignmentList().load_config(), Path(server.root_dir))
    route = re.escape(server.base_url) + "textcat/(list|message|fetch|submit|feedback)"
    options = {"student": student, "turn": asyncio.Lock()}
    server.web_app.add_handlers(".*$", [(route, ListRequest, options)])


class ListRequest(APIHandler):
    auth_resource = "contents"
    _track_activity = False  # the panel asks by itself, which is no sign of anyone at work

    def initialize(self, student: StudentAccount, turn: asyncio.Lock) -> None:
        self.student, self.turn = student, turn

    @web.authenticated
    @authorized
    async def post(self, action: str) -> None:
        if action == "message":
            await self.finish({"message": self.student.message()})
            return
        try:
            async with self.turn:
                reply = await asyncio.to_thread(act, self.student, action, self.get_json_body())
        except (ExchangeError, OSError, RuntimeError) as error:  # the last, for too large a folder
            reply = {"error": str(error)}
        await self.finish(reply)


def act(student: StudentAccount, action: str, asked: Any) -> dict[str, Any]:
    def relative(path: Path) -> str:
        return os.path.relpath(path, student.home)

    reply: dict[str, Any] = {}
    if action != "list":
        wanted = (asked or {}).get("course"), (asked or {}).get("lesson")
        if not (found := [each for each in student.lessons() if (each.course, each.id) == wanted]):
            raise ExchangeError("That lesson is not released now.")
        [lesson] = found
        if action == "submit":
            faults = " ".join(lesson.faults_in(lesson.folder))
            if faults and not asked.get("anyway"):
                reply["warning"] = f"{lesson.id} was not handed in. {faults}"
            else:
                lesson.submit()
                reply["warning" if faults else "said"] = (
                    f"{lesson.id} is handed in. {faults or 'Check the receipt below.'}"
                )
        elif action == "feedback":
            reply["open"] = relative(lesson.fetch_feedback(asked.get("page")))
        else:
            backup = lesson.fetch()
            if backup and (backup / TO_READ).exists():
                reply["open"] = relative(backup / TO_READ)
                reply["warning"] = (
                    f"{lesson.id} is updated, except in some cells that you have answered. Read "
                    f"what changed in them, in “{reply['open']}”. Then restart its kernel, and "
                    "run your cells again."
                )
            elif backup:
                reply["said"] = (
                    f"{lesson.id} is up to date, with your answers kept. The old files are in "
                    f"“{relative(backup)}”. Restart its kernel, and run your cells again."
                )
    lessons, now = student.lessons(), datetime.now(UTC).replace(tzinfo=None)
    changed = [each.id for each in lessons if each.notebooks and each.has_changed]
    values = {"lessons": lessons, "changed": changed, "relative": relative, "now": now}
    return reply | {"html": TEMPLATES.get_template("list.html").render(values), "changed": changed}
