"""A student's notebook, run in the sandbox and kept alive through whatever its code does."""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograde.common.reasons import NeedsReview, reason
from autograde.grading.intake.rebuild import Cell
from autograde.grading.plan import may_change_state, place_of_test, the_work
from autograde.grading.sandbox.launch import Launcher
from autograde.grading.sandbox.session import Session
from autograde.grading.sandbox.usage import Stopped, out_of_memory
from textcat_utils.checking.results import clipped
from textcat_utils.checking.spec import Spec

WHOLE_CELL = -1
END = "end of the work"  # a snapshot's name, as is each exercise's id
DISTURBED = "it disturbed the grader's channel"
USED_UP = ("MemoryError", "OSError")


class StartOver(Exception):
    """A limit was passed by some case so far, so all must be run again. It is raised only once."""


@dataclass
class CellRun:
    outputs: list[Any] = field(default_factory=list)  # as the sandbox sent them
    error: tuple[str, str] | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)  # errors that it went on after
    stopped: str = ""  # why a statement of it was stopped
    unwritten: bool = False  # it ran into an answer's stub
    stderr: str = ""
    value: str = ""  # of its last expression, as text

    @property
    def trouble(self) -> str:
        """For the student whose cell it is."""
        if self.stopped:
            return f"A statement in your cell was stopped, because {self.stopped}."
        return f"Your cell stopped with {self.error[0]}: {self.error[1]}" if self.error else ""


class NotebookRun:
    """When the child dies, a new one replays the cells without the statement that was to blame.

    A limit can be noticed a moment after the code that passed it has returned. So the first stop
    blames nobody: it turns on a careful mode, which checks after each statement and exercise.
    Only a time-out on a machine that kept pace needs no second look.
    """

    def __init__(
        self,
        launcher: Launcher,
        plan: list[Cell],
        files: Mapping[str, bytes],
        *,
        render: bool,
        whole: bool = False,
    ) -> None:
        """Prepare a run. With `whole`, the lesson's own cells may change an answer too."""
        self.launcher, self.plan, self.limits = launcher, plan, launcher.limits
        self.settings = {
            "files": {name: base64.b64encode(content).decode() for name, content in files.items()},
            "render": render,
            "output_limit": int(self.limits.output_characters),
        }
        self.cells: dict[Cell, CellRun] = defaultdict(CellRun)
        self.reused: dict[str, list[str]] = {}  # by snapshot: names that lost their function
        self._skipped: dict[Cell, list[int]] = defaultdict(list)
        self._session: Session | None = None
        self._careful = self._cases_sent = False
        self.limits_passed: dict[str, str] = {}  # by setting: how it stopped something
        self._whole, self._work = whole, len(the_work(plan))
        self._done = 0  # how many cells of the plan the child has run
        self._first_run = 0.0  # the seconds that all of them took
        self.has_task = False  # a person marks work that may be in any of the student's cells
        _ = launcher.unconfined  # its warming up is not on the student's clock
        self._spent = 0.0  # seconds, by the children that are gone

    def close(self) -> None:
        if self._session:
            self._session.close()
            self._spent += self._session.clock.charged
            self._session = None

    def run_cases(
        self,
        spec: Spec,
        seconds: float,
        *,
        at_test: bool,
        stand_in: Any = None,
        restored: Sequence[str] = (),
    ) -> list[Any] | Stopped:
        """A reply per case, with the names as they were at the test cell or at the work's end."""
        request = {
            "cases": spec.calls_json,
            "at": spec.id if at_test else END,
            "stand_in": stand_in,
            "restored": restored,
        }
        session = self._at_test(spec.id) if at_test else self.start()
        self._cases_sent = True
        try:
            self._allow(session, seconds, "case_seconds")
            session.send(request)
            replies = []
            for _ in spec.cases:
                replies.append(session.receive())
                self._allow(session, seconds, "case_seconds")
            if self._careful:
                session.check_usage()
        except Stopped as stop:
            if self._is_to_blame(stop):
                return stop
            raise StartOver from stop
        session.allow(self.limits.submission_seconds)  # the judge's turn
        if any(isinstance(r, dict) and r.get("error") in USED_UP for r in replies):
            self.close()  # what it used up may still be held, and would starve the next one
        return replies

    def confirm(self) -> None:
        """A last look at the limits, so that marks don't depend on when the watchdog woke."""
        if self._session and not self._careful:
            try:
                self._session.check_usage()
            except Stopped as stop:
                self._is_to_blame(stop)
                raise StartOver from stop

    def _at_test(self, exercise: str) -> Session:
        """Return a child in the state that the notebook had at an exercise's test cell.

        A snapshot keeps only what each name stood for. So if a later cell may have changed an
        object or a setting, a new child runs the cells again, as far as the test.
        """
        until = place_of_test(self.plan, exercise) + 1
        later = self.plan[until : self._done] if self._session else []
        if any(may_change_state(cell, whole=self._whole) for cell in later):
            self.close()
            self._spent = max(self._spent - self._first_run, 0)  # it was our choice to start again
        return self.start(until)

    def start(self, until: int | None = None) -> Session:
        """Return a child that has run the cells, or the first `until` of them. It may be new."""
        until = len(self.plan) if until is None else until
        while True:
            self._running: tuple[Cell, int] | None = None
            try:
                if self._session is None:
                    self._session, self._done = Session(self.launcher), 0
                    self._session.send(self.settings)
                    if not self._work:
                        self._snapshot(self._session, END)
                while self._done < until:
                    self._run_cell(self._session, self.plan[self._done])
                    self._done += 1
                    if self._done == self._work:
                        self._snapshot(self._session, END)
                self._first_run = self._first_run or self._session.clock.charged
                return self._session
            except Stopped as stop:
                if self._is_to_blame(stop):
                    if self._running is None:
                        raise NeedsReview(reason("not_started", cause=str(stop))) from stop
                    cell, step = self._running
                    again = step in self._skipped[cell]
                    self._skipped[cell].append(WHOLE_CELL if again else step)
                    self.cells[cell].stopped = str(stop)

    def _run_cell(self, session: Session, cell: Cell) -> None:
        source = cell.source
        if cell.master and cell.master.is_assert_test:
            source = cell.master.source
        elif cell.master and cell.master.exercise and cell.role == "test":
            self._snapshot(session, cell.master.exercise)
            return
        if WHOLE_CELL in self._skipped[cell]:
            return
        self._running = cell, WHOLE_CELL
        self._allow(session, self.limits.cell_seconds, "cell_seconds")
        is_marked_by_hand = cell.role == "written" or self.has_task
        how = {
            "pause": self._careful,
            "forgiving": cell.own and cell.role != "test",
            "draw": cell.own and is_marked_by_hand and not self._cases_sent,
        }
        session.send({"cell": source, "skip": self._skipped[cell], **how})
        while True:
            reply = session.receive()
            if self._careful:
                session.check_usage()
            match reply:
                case {"step": int(step)}:
                    self._running = cell, step
                    if self._careful:
                        session.send("go on")
                case {"error": ["MemoryError", _]} if self._running[1] not in self._skipped[cell]:
                    raise session.stop(out_of_memory(self.limits))
                case {"outputs": list(outputs), "error": None | [str(), str()] as error}:
                    # Once a child has seen a hidden case, nothing that cells say is kept.
                    if not self._cases_sent:
                        ran = self.cells[cell]
                        ran.outputs, ran.value = outputs, str(reply.get("value"))
                        ran.error = next(iter(_errors([error])), None)
                        ran.left_out = _errors(reply.get("left_out"))
                        ran.unwritten = bool(reply.get("unwritten"))
                        ran.stderr = str(reply.get("stderr") or "")
                    return
                case _:
                    raise session.stop(Stopped(DISTURBED))

    def _snapshot(self, session: Session, label: str) -> None:
        session.send({"snapshot": label})
        match session.receive():
            case {"reused": list(names)}:
                found = [clipped(name, 80) for name in names[:50] if isinstance(name, str)]
                self.reused.setdefault(label, found)
            case _:
                raise session.stop(Stopped(DISTURBED))

    def _is_to_blame(self, stop: Stopped) -> bool:
        self.close()
        self._time_left()
        if stop.starved:
            raise NeedsReview(reason("machine_busy"), retry=True)
        if stop.certain or self._careful:
            if stop.limit:
                self.limits_passed.setdefault(stop.limit, str(stop))
            return True
        self._careful = True
        return False

    def _allow(self, session: Session, seconds: float, limit: str) -> None:
        session.allow(min(seconds, self._time_left()), limit)

    def _time_left(self) -> float:
        running = self._session.clock.charged if self._session else 0
        left = self.limits.submission_seconds - self._spent - running
        if left <= 0:
            limit = self.limits.submission_seconds
            raise NeedsReview(reason("ran_too_long", limit=limit))
        return left


def _errors(sent: Any) -> list[tuple[str, str]]:
    """The type and message of each. The child may have sent anything."""
    found = []
    for error in sent[:20] if isinstance(sent, list) else ():
        match error:
            case [str(name), str(message)]:
                found.append((clipped(name, 80), clipped(message, 300)))
    return found
