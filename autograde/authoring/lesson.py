"""A lesson: its masters, the module that defines its exercises, and what is made from the two."""

import fnmatch
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from traitlets.config import Config

from autograde.authoring.authored import RELEASE_STEPS, authored_cells, points_in
from autograde.authoring.definition import Exercise
from autograde.authoring.loader import authors_code, load_module
from autograde.authoring.marking_texts import SETTING, read_texts, texts_version
from autograde.common.digests import digest, digest_of
from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE
from autograde.grading.master import Master
from autograde.grading.version import grader_version

# Methods import what loads pandas or nbconvert, as a run with nothing to grade should not wait.
if TYPE_CHECKING:
    from autograde.grading.key import AnswerKey
    from textcat_utils.checking.spec import Spec

MAX_GIVEN_MB = 50


@dataclass
class Lesson:
    """Without `module` it is an ordinary nbgrader assignment, which may have several notebooks.

    Making one reads nothing, so a fault in a lesson troubles only those who ask for that lesson.
    """

    id: str
    folder: Path  # of the masters, and of the files that students get with them
    module: Path | None = None
    own: bool = False  # the module is the course's, and no upgrade touches it
    module_files: Sequence[Path] = ()  # data and helpers that the module may read
    marking_texts: Path | None = None  # the instructor's own, for hidden cases alone
    config: Config = field(default_factory=Config)
    ignored: Sequence[str] = ("__pycache__",)  # patterns of files that are not released

    @functools.cached_property
    def notebooks(self) -> dict[str, Path]:
        """The masters, by name."""
        if self.module:
            return {self.id: self.folder / f"{self.id}.ipynb"}
        found = {path.stem: path for path in sorted(self.folder.glob("[!.]*.ipynb"))}
        return {name: path for name, path in found.items() if points_in(path) != []} or found

    @functools.cached_property
    def masters(self) -> list[Master]:
        from autograde.authoring import master_rules
        from autograde.authoring.masters import checked_exercises, read_master

        masters = []
        for path in self.notebooks.values():
            if not path.exists():
                raise CourseError(f"{self.module} needs a master. Name the notebook {path}.")
            masters.append(master := read_master(path, self.config, exercises=bool(self.module)))
            if not self.module and any("textcat_utils" in cell.source for cell in master.cells):
                for cell in master.cells:
                    if cell.role == "test" and checked_exercises(cell.source):
                        problem = f"define its exercise in the course's exercises/{self.id}.py."
                        raise master_rules.fault(path, master, cell, problem)
        return masters

    @functools.cached_property
    def defined(self) -> dict[str, Exercise]:
        return load_module(self.module)[1] if self.module else {}

    @functools.cached_property
    def exercises(self) -> dict[str, Exercise]:
        """Those that the master checks, in its order."""
        from autograde.authoring import master_rules

        if not self.module:
            return {}
        [master], own_module = self.masters, self.module if self.own else None
        master_rules.check_gradable(self.notebooks[self.id], master, self.defined, own_module)
        return {id: self.defined[id] for id in master.by_exercise("test")}

    def specs(self, secret: str | None = None, known: "Sequence[Spec]" = ()) -> "dict[str, Spec]":
        """Return the public cases, and with a course's `secret` the hidden ones too.

        `known` holds public specs that have been made before, and only saves time.
        """
        from autograde.authoring.compile import compile_exercise

        if not self.module:
            return {}
        exercises, defined = self.exercises.values(), self.defined.values()
        texts = read_texts(self.marking_texts) if self.marking_texts and secret else None
        if texts is not None and not any(g.takes_texts for e in exercises for g in e.groups):
            raise CourseError(
                f"{SETTING} names {self.id}, but no group of cases in {self.module} takes `texts`. "
                "If the lesson is the shipped project, `textcat init` brings it up to date."
            )
        by_id = {spec.id: spec for spec in known}
        with authors_code(self.module):
            made = [compile_exercise(e, secret, defined, texts, by_id.get(e.id)) for e in exercises]
        return self.fitted(made)

    def fitted(self, specs: "list[Spec]") -> "dict[str, Spec]":
        """An exercise whose answer is handed out is no longer one that others need."""
        ids = {spec.id for spec in specs}
        return {s.id: replace(s, needs=[id for id in s.needs if id in ids]) for s in specs}

    def answer_keys(self, secret: str, known: "Sequence[Spec]" = ()) -> "list[AnswerKey]":
        from autograde.grading.key import AnswerKey

        specs, exercises = self.specs(secret, known), self.exercises.items()
        # As with nbgrader, the student's copy of a given file counts only if the course says so.
        theirs = self.config.get("Autograde", {}).get("exclude_overwriting", {}).get(self.id, [])
        given = {name: data for name, data in self.given_files().items() if name not in theirs}
        names = [path.name for path in sorted(self.folder.glob("*.ipynb"))]
        return [
            AnswerKey(
                master,
                specs,
                forbid={id: exercise.forbid for id, exercise in exercises},
                patience={id: exercise.patience for id, exercise in exercises},
                given_files=given,
                other_notebooks=tuple(name for name in names if name != f"{master.name}.ipynb"),
            )
            for master in self.masters
        ]

    def given_files(self) -> dict[str, bytes]:
        """Return the files that nbgrader copies to students beside the notebooks."""
        self.check_sizes()
        return {name: path.read_bytes() for name, path in self._given_paths().items()}

    def check_sizes(self) -> None:
        """Refuse a folder that is too large to hand out, without reading any of it."""
        for path in self.folder.glob("*.ipynb"):
            if _too_large([path]):
                raise CourseError(f"{path} has more than {MAX_GIVEN_MB} MB. Clear its outputs.")
        if _too_large(self._given_paths().values()):
            raise CourseError(
                f"The files in {self.folder} come to more than {MAX_GIVEN_MB} MB, and each student "
                "and each run of the grader would get them. Remove some, or compress them."
            )

    def _given_paths(self) -> dict[str, Path]:
        patterns = [*self.ignored, "*.ipynb"]
        inside = (path.relative_to(self.folder) for path in sorted(self.folder.rglob("*")))
        return {
            path.as_posix(): self.folder / path
            for path in inside
            if (self.folder / path).is_file()
            and not any(fnmatch.filter(path.parts, pattern) for pattern in patterns)
        }

    @functools.cached_property
    def marking_version(self) -> str:
        """Changes with whatever could change a mark, and not with prose, outputs or file times."""
        code = [
            (kind == "code" and source, labels)
            for path in self.notebooks.values()
            for kind, source, labels in authored_cells(path) or []
            if kind == "code" or labels
        ]
        given = list(self._given_paths().values())
        if _too_large(given):  # it can't be built or graded, but its marks can still be read
            given = []
        files = [*filter(None, [self.module]), *self.module_files, *given]
        steps = [*RELEASE_STEPS, "Autograde"]
        settings = {step: self.config[step] for step in steps if self.config.get(step)}
        settings["Autograde"] = settings.get("Autograde", {}).get("exclude_overwriting")
        contents = [(file.name, digest(file.read_bytes())) for file in files]
        contents += texts_version(self.marking_texts) if self.marking_texts else []
        return digest_of(code, contents, settings, grader_version())

    @functools.cached_property
    def version(self) -> str:
        """Changes with whatever students or the grader get."""
        notebooks = sorted(self.folder.glob("*.ipynb"))
        return digest_of(self.marking_version, [(p.name, authored_cells(p)) for p in notebooks])


def _too_large(paths: Iterable[Path]) -> bool:
    return sum(path.stat().st_size for path in paths) > MAX_GIVEN_MB * MEGABYTE
