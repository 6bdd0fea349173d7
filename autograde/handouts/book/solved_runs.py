"""Run a solved lesson in a real kernel, and remember its outputs until its code changes."""

import contextlib
import functools
import json
import tempfile
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellTimeoutError, DeadKernelError

import textcat_utils
from autograde.authoring.masters import cell_place
from autograde.authoring.real_kernel import CELL_SECONDS, run_notebook
from autograde.common.archives import package_files
from autograde.common.digests import digest, digest_of
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import global_names
from autograde.handouts.book.still_widgets import with_still_widgets
from autograde.handouts.student_versions import StudentVersion
from textcat_utils.checking.stored import SUFFIX

DPI = 270  # the course's usual figure is then as wide as a slide of 1,920 pixels
FOR_SLIDES = f"""\
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": "tight", "dpi": {DPI}}}
__import__("matplotlib").rcParams["savefig.dpi"] = {DPI}
"""
# Prints the variables that a reader could copy from the page into their own answer.
SHORT_VALUES = """\
def _is_short(value):
    import numbers
    if getattr(value, "ndim", None) is not None:
        return value.size <= 20 and not hasattr(value, "columns")
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return len(value) <= 20
    return isinstance(value, (numbers.Number, str))
__import__("sys").stdout.write(" ".join(n for n in {names} if _is_short(globals().get(n))));
"""
LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")


@dataclass(frozen=True)
class SolvedRun:
    """What a solved notebook gave. Both lists have an item for each of its code cells."""

    outputs: list[list[dict[str, Any]]]
    short_answers: list[list[str]]  # the tested variables that the cell gave a short value


class LessonRunner:
    """Runs one notebook of a lesson, unless `cache` has a run of the same code."""

    def __init__(self, version: StudentVersion, master: Master, cache: Path) -> None:
        self.master, self.path = master, version.lesson.folder / f"{master.name}.ipynb"
        self.files = version.files | version.lesson.solved_files
        self.stored = cache / f"{digest_of(version.lesson.id, master.name)[:32]}.json"
        self.code = [cell for cell in master.cells if cell.is_code]
        self.tested = {
            name for each in version.lesson.exercises.values() for name in each.reference
        }
        for cell in self.code:
            if cell.is_assert_test:
                self.tested |= global_names(cell.source).reads

    def earlier_run(self) -> SolvedRun | None:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self.stored.read_bytes())
            if stored["made_from"] == self._made_from():
                return SolvedRun(**stored["run"])
        return None

    def run(self) -> SolvedRun:
        cells = [nbformat.v4.new_code_cell(source) for source in self._sources()]
        with tempfile.TemporaryDirectory(prefix="textcat-book-") as folder:
            for name, content in self.files.items():
                write_whole(Path(folder, name), content, flush=False)
            try:
                notebook = run_notebook(nbformat.v4.new_notebook(cells=cells), Path(folder))
            except CellTimeoutError:
                raise CourseError(f"{self.path}: a cell ran for over {CELL_SECONDS} s.") from None
            except DeadKernelError:
                raise CourseError(f"{self.path}: the kernel died while it ran.") from None
        run, ran = SolvedRun([], []), iter(notebook.cells[1:])
        for cell in self.code:
            outputs = next(ran).outputs
            self._check_for_errors(cell, outputs)
            run.outputs.append(with_still_widgets(outputs, notebook))
            printed = next(ran).outputs if self._answers_in(cell) else []
            run.short_answers.append("".join(each.get("text", "") for each in printed).split())
        stored = {"made_from": self._made_from(), "run": asdict(run)}
        write_whole(self.stored, json.dumps(stored).encode(), flush=False, private=True)
        return run

    def _sources(self) -> list[str]:
        """Return the code to run: the solved lesson's cells, and our own between them."""
        sources = [FOR_SLIDES]
        for ours, solved in zip(self.master.cells, self.master.solved_version()["cells"]):
            if ours.is_code:
                sources.append("" if ours.is_skipped else solved["source"])
                if self._answers_in(ours):
                    sources.append(SHORT_VALUES.format(names=self._answers_in(ours)))
        return sources

    def _answers_in(self, cell: MasterCell) -> list[str]:
        """Return the variables that may hold the answer of this cell."""
        names = global_names(cell.source)
        if cell.role == "answer":
            return sorted((names.binds | names.changes) & self.tested)
        if cell.role == "written":  # a person marks it, so no test says which they are
            return sorted(names.binds - global_names(cell.blank).binds)
        return []

    def _check_for_errors(self, cell: MasterCell, outputs: list[Any]) -> None:
        for output in outputs:
            if output.output_type == "error" and not cell.may_raise:
                place = cell_place(self.path, self.master.cells.index(cell), cell.source)
                raise CourseError(
                    f"{place}: with the right answers, it stops with {output.ename}: "
                    f"{output.evalue[:200].rstrip('.')}. Fix it. If the error is meant, give the "
                    "cell the tag raises-exception."
                )

    def _made_from(self) -> str:
        """Return a digest of all that the outputs depend on. Prose is no part of that."""
        files = {n: digest(c) for n, c in self.files.items() if not n.endswith((".ipynb", SUFFIX))}
        may_raise = [cell.may_raise for cell in self.code]
        return digest_of(self._sources(), may_raise, sorted(files.items()), _installed())


@functools.cache
def _installed() -> str:
    """Return a digest of the code and the corpora that every lesson may use."""
    files = package_files(Path(textcat_utils.__file__).parent)
    used = [name for name in files if name.endswith((".py", ".mplstyle", ".gz", ".csv"))]
    versions = [metadata.version(name) for name in LIBRARIES]
    return digest_of([digest(files[name]) for name in used], versions)
