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
from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import cell_place
from autograde.authoring.real_kernel import CELL_SECONDS, run_notebook
from autograde.common.archives import package_files
from autograde.common.digests import digest, digest_of
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import global_names, without_timing
from autograde.handouts.book import long_values
from autograde.handouts.book.still_widgets import with_still_widgets
from textcat_utils.checking.stored import SUFFIX

DPI = 270  # the course's usual figure is then as wide as a slide of 1,920 pixels
FOR_SLIDES = f"""\
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": "tight", "dpi": {DPI}}}
__import__("matplotlib").rcParams["savefig.dpi"] = {DPI}
"""
# It binds no name, so the lesson can't tell that it ran.
PRINT_LONG_VALUES = (
    f'__import__("importlib").import_module("{long_values.__name__}")'
    ".print_long_values({names}, get_ipython().user_ns)"
)
LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
REMEDIES = {
    "FileNotFoundError": "A lesson runs in a copy of the files that students get with it.",
    "StdinNotImplementedError": "Nobody can type, so give the cell the tag skip-execution.",
}
REMEDY = "Fix it. If the error is meant, give the cell the tag raises-exception."


@dataclass(frozen=True)
class SolvedRun:
    """What a solved notebook gave. Both lists have an item for each of its code cells."""

    outputs: list[list[dict[str, Any]]]
    short_answers: list[list[str]]  # the variables that an answer cell gave a short value


class LessonRunner:
    """Runs a lesson's notebooks in turn, in one folder, as a later one may read an earlier's files.

    `given` holds all that students get with the lesson. Runs are by the notebook's name.
    """

    def __init__(
        self, lesson: Lesson, masters: list[Master], given: dict[str, bytes], cache: Path
    ) -> None:
        self.lesson, self.masters, self.files = lesson, masters, given | lesson.solved_files
        self.stored = cache / f"{digest_of(lesson.id)[:32]}.json"
        self.checked = {name for each in lesson.exercises.values() for name in each.reference}
        self.made_from = self._digest_of_inputs()

    def earlier_runs(self) -> dict[str, SolvedRun] | None:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self.stored.read_bytes())
            if stored["made_from"] == self.made_from:
                return {name: SolvedRun(**run) for name, run in stored["runs"].items()}
        return None

    def run(self) -> dict[str, SolvedRun]:
        with tempfile.TemporaryDirectory(prefix="textcat-book-") as folder:
            for name, content in self.files.items():
                write_whole(Path(folder, name), content, flush=False)
            for inner in filter(Path.is_dir, self.lesson.folder.iterdir()):
                Path(folder, inner.name).mkdir(exist_ok=True)  # an empty one may be for results
            runs = {master.name: self._run(master, Path(folder)) for master in self.masters}
        stored = {"made_from": self.made_from, "runs": {n: asdict(runs[n]) for n in runs}}
        write_whole(self.stored, json.dumps(stored).encode(), flush=False, private=True)
        return runs

    def _run(self, master: Master, folder: Path) -> SolvedRun:
        path = self.lesson.folder / f"{master.name}.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in self._sources(master)]
        try:
            notebook = run_notebook(nbformat.v4.new_notebook(cells=cells), folder)
        except CellTimeoutError:
            raise CourseError(f"{path}: a cell ran for over {CELL_SECONDS} s.") from None
        except DeadKernelError:
            raise CourseError(f"{path}: the kernel died while it ran.") from None
        run, ran = SolvedRun([], []), iter(notebook.cells[1:])
        for number, cell in enumerate(master.cells):
            if not cell.is_code:
                continue
            outputs, answers = next(ran).outputs, self._answers_in(cell)
            if not cell.may_raise and cell.role != "test":
                _check_for_errors(cell_place(path, number, cell.source), outputs)
            run.outputs.append(with_still_widgets(outputs, notebook))
            printed = next(ran).outputs if answers else []
            long = "".join(each.get("text", "") for each in printed).split()
            run.short_answers.append([name for name in answers if name not in long])
        return run

    def _sources(self, master: Master) -> list[str]:
        """Return the code to run: the solved lesson's cells, and our own between them."""
        sources = [FOR_SLIDES]
        for ours, solved in zip(master.cells, master.solved_version()["cells"]):
            if not ours.is_code:
                continue
            if ours.is_skipped:
                sources.append("")
            else:  # no hidden case runs, so none can reach a later output
                sources.append(ours.blank if ours.role == "test" else solved["source"])
            if self._answers_in(ours):
                sources.append(PRINT_LONG_VALUES.format(names=self._answers_in(ours)))
        return sources

    def _answers_in(self, cell: MasterCell) -> list[str]:
        """Return the variables that may hold the answer of this cell."""
        if cell.role not in ("answer", "written"):
            return []
        names = global_names(without_timing(cell.source))
        given_values = (names.binds | names.changes) - names.imports
        return sorted(given_values & self.checked if cell.exercise else given_values)

    def _digest_of_inputs(self) -> str:
        """Return a digest of all that the outputs depend on. Prose is no part of that."""
        ours = {f"{master.name}.ipynb" for master in self.masters}
        files = {
            n: digest(self.files[n]) for n in self.files.keys() - ours if not n.endswith(SUFFIX)
        }
        code = [(master.name, self._sources(master)) for master in self.masters]
        may_raise = [[c.may_raise for c in master.cells if c.is_code] for master in self.masters]
        return digest_of(code, may_raise, sorted(files.items()), _installed())


def _check_for_errors(place: str, outputs: list[Any]) -> None:
    for output in outputs:
        if output.output_type == "error":
            raise CourseError(
                f"{place}: with the right answers, it stops with {output.ename}: "
                f"{output.evalue[:200].rstrip('.')}. {REMEDIES.get(output.ename, REMEDY)}"
            )


@functools.cache
def _installed() -> str:
    """Return a digest of the code and the corpora that every lesson may use."""
    files = package_files(Path(textcat_utils.__file__).parent)
    used = [files[name] for name in files if name.endswith((".py", ".mplstyle", ".gz", ".csv"))]
    for name in ("solved_runs.py", "long_values.py", "still_widgets.py"):  # they make what is kept
        used.append(Path(__file__).with_name(name).read_bytes())
    return digest_of([*map(digest, used)], [metadata.version(name) for name in LIBRARIES])
