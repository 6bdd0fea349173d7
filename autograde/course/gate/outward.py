"""Refuse to let an answer, a hidden test or the course's secret out to students."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from traitlets.config import Config

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import PANEL, cell_place
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.gate.answers import CourseAnswers
from autograde.course.gate.contents import CannotOpenError, InnerFile, is_text, parts_of
from autograde.course.gate.former_answers import former_answers
from autograde.course.gate.leaks import leak_in_cell
from autograde.course.gate.quiz_copies import QuizMatcher
from autograde.course.gate.withheld import DEFINITION, SplitCell, markers
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.settings import CONFIG

# Also as it is mistyped, which nbgrader takes for an ordinary line.
MARKER_LINE = re.compile(
    r"^[ \t]*[#=%/]+[ \t]*(BEGIN|START|END)[ _-]*(SOLUTION|HIDDEN[ _-]*TEST|MARK(ING)?[ _-]*SCHEME)"
    r"S?[^\w\n]*$",
    re.IGNORECASE | re.MULTILINE,
)
MODEL_ANSWER = re.compile(
    r"^[#*_> ]*model (answer|solution)[*_]*[.:]", re.IGNORECASE | re.MULTILINE
)
EXERCISE_MODULE = b"from autograde.authoring import"
SOLUTIONS_NAME = re.compile(
    r"(?<![a-z])(solutions?|solved|model.?answers?|answer.?key|mark.?scheme)(?![a-z])",
    re.IGNORECASE,
)
PRACTICE_TEXTS = ("question", "working")
VERSION_CONTROL = {".git", ".hg", ".svn"}
USUAL_METADATA = {"nbgrader", "kernelspec", "language_info", "editable", "deletable", "tags"}


class LeakError(CourseError):
    """Something must not go to students. The message names the file and the remedy."""


class Gate:
    """Checks files for students against every lesson of a course, or else the shipped ones.

    With `lesson`, the files are that lesson's. Without, they go with the whole course.
    """

    def __init__(self, course: Course | None, lesson: Lesson | None = None) -> None:
        self.course, self.lesson = course, lesson
        self.config = course.config if course else Config()
        lessons = course.lessons() if course else shipped_catalogue().choose()
        self.answers = CourseAnswers(lessons, [lesson] if lesson else lessons)
        self.quizzes = QuizMatcher(lessons, course.secret if course else None)

    def check_source(self) -> None:
        """Check a lesson's folder in source/, before anything is made from it."""
        lesson = self.lesson
        assert lesson and self.course
        files = lesson.released_files()
        # nbgrader copies a hidden notebook as it is, from any depth.
        for path in {*lesson.folder.glob("*.ipynb"), *lesson.folder.rglob(".*.ipynb")}:
            if path not in lesson.notebooks.values() and ".ipynb_checkpoints" not in path.parts:
                files[path.relative_to(lesson.folder).as_posix()] = path.read_bytes()
        for path in lesson.notebooks.values():
            self._check_master(path, self.answers.cells_of(lesson, path))
        self.check_files(files, lesson.folder)

    def check_release(self, files: Mapping[str, bytes]) -> None:
        """Check the bytes of a lesson's student version, by their paths in its folder."""
        assert self.lesson
        masters = {path.name for path in self.lesson.notebooks.values()}
        for name in masters & files.keys():
            self.check_notebook(name, json.loads(files[name]))
        others = {name: content for name, content in files.items() if name not in masters}
        self.check_files(others, self.lesson.folder)

    def check_notebook(self, name: str, notebook: Any) -> None:
        """Check the student version of a master."""
        assert self.lesson
        path, unusual = self.lesson.folder / name, []
        for number, cell in enumerate(notebook["cells"]):
            labels = cell["metadata"].get("nbgrader") or {}
            self._check_cell(path, number, "".join(cell["source"]), labels)
            unusual += cell.get("outputs", [])
        for holder in [notebook, *notebook["cells"]]:
            unusual += [v for key, v in holder["metadata"].items() if key not in USUAL_METADATA]
        if unusual:
            why = self._why_refused(name, json.dumps(unusual).encode())
            if why and not self._is_allowed(path):
                raise LeakError(
                    f"The metadata of {path} {why}. Remove that in JupyterLab's Property "
                    "Inspector, under Advanced Tools."
                )

    def check_files(self, files: Mapping[str, bytes], folder: Path) -> None:
        """Check files of any kind. `folder` is where a person finds them."""
        for name, content in sorted(files.items()):
            path = folder / name
            if VERSION_CONTROL & set(PurePosixPath(name).parts):
                raise LeakError(
                    f"{folder} holds a repository, whose history may hold the answers, and "
                    "students get all of that folder. Keep it in the course's own folder."
                )
            if self._is_allowed(path) and not self._has_secret(content):
                continue
            why = self._why_refused(name, content)
            if why:
                remedy = f"Move it out of {folder}.{self._way_to_allow(path)}"
                raise LeakError(f"Students would get {path}, which {why}. {remedy}")

    def why_not_shown(self, master: Path, content: bytes) -> str:
        """Say why a page or an output that was made from a master can't be shown, or return ""."""
        if self._is_allowed(master) and not self._has_secret(content):
            return ""
        return self._why_refused("shown", content)

    # ---- Masters

    def _check_master(self, path: Path, cells: list[SplitCell]) -> None:
        assert self.course and self.lesson
        for cell in cells:
            if cell.stray_marker:
                raise LeakError(
                    f"{cell_place(path, cell.number, cell.source)}: `{cell.stray_marker}` has no "
                    "BEGIN line above it, so students would see what it should hide. Add that line."
                )
            self._check_cell(path, cell.number, cell.shown, cell.labels)
        for cell in former_answers(self.course, self.lesson.id, cells):
            raise LeakError(
                f"{cell_place(path, cell.number, cell.source)}: this was an answer, and students "
                f"would now see it. Make it an answer cell again in {PANEL}, with 0 points if it "
                "is for practice. To hand it out, make it Read-only."
            )

    def _check_cell(self, path: Path, number: int, shown: str, labels: Mapping[str, Any]) -> None:
        place = cell_place(path, number, shown)
        if self._has_secret(shown.encode(errors="replace")):
            raise LeakError(f"{place}: it holds the course's secret. Remove that.")
        if self._is_allowed(path):
            return
        marker = MARKER_LINE.search(shown)
        is_test = bool(labels.get("grade") and not labels.get("solution"))
        leak = leak_in_cell(shown, self.answers.own_withheld, is_test=is_test)
        quiz = self.quizzes.quiz_in(shown.encode(errors="replace"))
        if marker:
            spellings = ", ".join(f"`{begin}`" for begin in markers(self.config))
            problem = f"`{marker[0].strip()}` hides nothing. The markers are {spellings}, with END."
        elif leak:
            problem = f"students would see {leak.what} here. Remove the copy."
        elif quiz:
            problem = f"students would see {quiz} here. Use a question from `practice` instead."
        elif MODEL_ANSWER.search(shown):
            problem = (
                f"students would see this model answer. Make its cell an answer cell in {PANEL}, "
                "with 0 points if it is for practice, and put it between any markers."
            )
        else:
            return
        raise LeakError(f"{place}: {problem}{self._way_to_allow(path)}")

    # ---- Other files

    def _why_refused(self, name: str, content: bytes) -> str:
        """Say what is wrong with a file, in words that follow its name, or return ""."""
        try:
            # An author's hints and cases come close to the answers, and are meant to. Compiling
            # has seen that no case holds a reference.
            for part in parts_of(name, content, leave_closed=lambda part: bool(_specs_in(part))):
                specs = _specs_in(part)
                what = self._answers_to_questions(specs) if specs else self._leak_in(part)
                if specs and not what:
                    what = self._leak_in_practice(part)
                if self._has_secret(part.content):
                    what = "the course's secret"
                if what and part.name.startswith(f"{name}/"):
                    return f"holds {what} (in {part.name.removeprefix(f'{name}/')})"
                if what:
                    return f"holds {what}"
        except CannotOpenError as error:
            return f"{error}, so it can't be checked for answers"
        return ""

    def _leak_in(self, part: InnerFile) -> str:
        leak = self.answers.matcher.leak_in(part.content)
        if leak:
            return leak.what
        quiz = self.quizzes.quiz_in(part.content)
        if quiz:
            return quiz
        begins = [begin.encode() for begin in markers(self.config)]
        if any(words in part.content for words in [*begins, EXERCISE_MODULE]):
            return "answers or tests"
        file = PurePosixPath(part.name).name
        for item in self.answers.withheld:
            if item.cell and part.content and part.content in item.cell.pictures:
                return f"a picture from {item.what}"
        if is_text(part.content) and not file.lower().endswith((".svg", ".pdf")):
            is_solved = SOLUTIONS_NAME.search(file) and self._defines_an_answer(part.content)
            return "solutions, going by its name and its functions" if is_solved else ""
        # We can't read a picture or a scan, so its name must tell.
        for item in self.answers.own_withheld:
            if (
                not item.is_code
                and _shows(item.text, file)
                and not _shows(self.answers.shown, file)
            ):
                return f"a picture that only {item.what} shows"
        return "solutions, going by its name" if SOLUTIONS_NAME.search(file) else ""

    def _leak_in_practice(self, part: InnerFile) -> str:
        """Find an answer to an exercise in the practice questions of a file that `check` reads."""
        items = json.loads(part.content).get("practice", [])
        texts = (v[name] for item in items for v in item["variants"] for name in PRACTICE_TEXTS)
        text = "\n".join(dict.fromkeys(texts))
        leak = leak_in_cell(text, self.answers.own_withheld, is_test=False) if text else None
        return f"{leak.what} in a practice question" if leak else ""

    def _defines_an_answer(self, content: bytes) -> bool:
        """Say whether it has a function that students must write, in any words, and no stub."""
        cells = [item.cell for item in self.answers.own_withheld if item.cell]
        names = {name for cell in cells for name in DEFINITION.findall(cell.source)}
        defined = DEFINITION.findall(content.decode(errors="replace"))
        return not names.isdisjoint(defined) and b"NotImplementedError" not in content

    def _answers_to_questions(self, specs: list[Any]) -> str:
        if not (self.course and self.course.settings.questions_count):
            return ""
        for spec in specs:
            has_answers = any("form" not in case.get("facts", {}) for case in spec["cases"])
            if spec["concealed"] and has_answers and spec["id"] in self.answers.with_marks:
                return f"what confirms a guess at '{spec['id']}', though Questions count"
        return ""

    def _has_secret(self, content: bytes) -> bool:
        return bool(self.course and self.course.secret.encode() in content.replace(b"\0", b""))

    def _is_allowed(self, path: Path) -> bool:
        allowed = self.course.settings.may_hold_answers if self.course else []
        return any(path.as_posix().endswith(f"/{name}") for name in allowed)

    def _way_to_allow(self, path: Path) -> str:
        if not self.lesson:
            return ""
        name = path.relative_to(self.lesson.folder.parent).as_posix()
        setting = f"c.TextcatCourse.may_hold_answers = [{json.dumps(name, ensure_ascii=False)}]"
        return f" If students are meant to have it, add {setting} to {CONFIG}."


def _shows(markdown: str, file: str) -> bool:
    return bool(re.search(rf"""[(/"']{re.escape(file)}[)"' ]""", markdown.replace("%20", " ")))


def _specs_in(part: InnerFile) -> list[Any]:
    """Return the specs in a file that `check` reads, or none for any other file."""
    if not (part.name.endswith(".json") and b'"concealed"' in part.content):
        return []
    try:
        data = json.loads(part.content)
        specs = list(data["exercises"].values()) if "exercises" in data else [data]
        return specs if all(spec.keys() >= {"id", "cases", "concealed"} for spec in specs) else []
    except (ValueError, TypeError, AttributeError):
        return []
