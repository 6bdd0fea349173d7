"""A lesson: its masters, the module that defines its exercises, and what is made from the two."""

import fnmatch
import functools
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from traitlets.config import Config

from autograde.authoring.authored import RELEASE_STEPS, authored_cells, points_in
from autograde.authoring.definition import Exercise
from autograde.authoring.loader import authors_code, load_module
from autograde.authoring.marking_texts import SETTING, read_texts, texts_version
from autograde.authoring.modules_to_edit import files_with_solutions, without_solutions
from autograde.authoring.nbgrader_settings import ignored_stderr, skipping_tag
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
        return load_module(self.module, self.workshop)[1] if self.module else {}

    @functools.cached_property
    def workshop(self) -> Path | None:
        """Return a folder in which an own module finds its files and the master's.

        It is a copy, so that no code can leave a file where students would get it.
        """
        if not (self.module and self.own):
            return None
        folder = Path(tempfile.mkdtemp(prefix="textcat-lesson-")).resolve()
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.check_sizes()
        beside = {
            path.relative_to(self.module.parent).as_posix(): path for path in self.module_files
        }
        for name, path in (self._given_paths() | beside).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        return folder

    @functools.cached_property
    def exercises(self) -> dict[str, Exercise]:
        """Those that the master checks, in its order."""
        from autograde.authoring import master_rules

        if not self.module:
            return {}
        [master], own_module = self.masters, self.module if self.own else None
        for id in master.by_exercise("test").keys() & self.defined.keys():
            exercise = self.defined[id]
            if exercise.from_master and exercise.groups:
                from autograde.authoring.solved_master import names_asked_for

                with authors_code(self.module, self.workshop):
                    exercise.set_names(names_asked_for(exercise, master, self.solved_files))
        path = self.notebooks[self.id]
        master_rules.check_gradable(path, master, self.defined, own_module, self.solved_files)
        return {id: self.defined[id] for id in master.by_exercise("test")}

    def specs(self, secret: str | None = None, known: "Sequence[Spec]" = ()) -> "dict[str, Spec]":
        """Return the public cases, and with a course's `secret` the hidden ones too.

        `known` holds public specs that have been made before, and only saves time.
        """
        import numpy as np

        from autograde.authoring.compile import compile_exercise
        from autograde.authoring.solved_master import SolvedMaster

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
        made = []
        with authors_code(self.module, self.workshop), np.errstate(**np.geterr()):
            solved = None
            for exercise in exercises:
                if exercise.from_master:  # as it stands at its test cell, so compile it there
                    solved = solved or SolvedMaster(self.notebooks[self.id], self.masters[0])
                    exercise.reference = solved.answer_to(exercise)
                known_spec = by_id.get(exercise.id)
                made.append(compile_exercise(exercise, secret, defined, texts, known_spec))
        return self.fitted(made)

    def fitted(self, specs: "list[Spec]") -> "dict[str, Spec]":
        """An exercise whose answer is handed out is no longer one that others need."""
        ids = {spec.id for spec in specs}
        return {s.id: replace(s, needs=[id for id in s.needs if id in ids]) for s in specs}

    def answer_keys(self, secret: str, known: "Sequence[Spec]" = ()) -> "list[AnswerKey]":
        from autograde.grading.key import AnswerKey

        specs, exercises = self.specs(secret, known), self.exercises.items()
        released = self.released_files()
        # As with nbgrader, the course may say that the student's copy of another file counts.
        listed = self.config.get("Autograde", {}).get("exclude_overwriting", {}).get(self.id, [])
        theirs = {
            name: data for name, data in released.items() if name in (*listed, *self.solved_files)
        }
        given = {name: data for name, data in released.items() if name not in theirs}
        names = [path.name for path in sorted(self.folder.glob("*.ipynb"))]
        return [
            AnswerKey(
                master,
                specs,
                forbid={id: exercise.forbid for id, exercise in exercises},
                patience={id: exercise.patience for id, exercise in exercises},
                given_files=given,
                other_notebooks=tuple(name for name in names if name != f"{master.name}.ipynb"),
                files_to_edit=theirs,
                solved_files=self.solved_files,
                runs_whole=any(exercise.from_master for _, exercise in exercises),
                ignored_stderr=ignored_stderr(self.config),
            )
            for master in self.masters
        ]

    def given_files(self) -> dict[str, bytes]:
        """Return the files that nbgrader copies to students beside the notebooks."""
        self.check_sizes()
        return {name: path.read_bytes() for name, path in self._given_paths().items()}

    @functools.cached_property
    def solved_files(self) -> dict[str, bytes]:
        """Return the .py files in which students write, with the instructor's solutions."""
        paths = {name: path for name, path in self._given_paths().items() if name.endswith(".py")}
        if not paths or _too_large(paths.values()):
            return {}
        files = {name: path.read_bytes() for name, path in paths.items()}
        cells = [cell for path in self.notebooks.values() for cell in authored_cells(path) or []]
        code = "\n".join(source for kind, source, _ in cells if kind == "code")
        return {name: files[name] for name in files_with_solutions(files, code, self.config)}

    def released_files(self) -> dict[str, bytes]:
        """Return the files beside the notebooks as students get them."""
        files = self.given_files()
        for name, content in self.solved_files.items():
            files[name] = without_solutions(str(self.folder / name), content, self.config)
        return files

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
        settings["running"] = ignored_stderr(self.config), skipping_tag(self.config)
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
