"""What a master and its exercise module must agree on, as far as reading them can tell."""

import ast
import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from autograde.authoring.definition import Exercise
from autograde.authoring.masters import PANEL, cell_place, checked_exercises
from autograde.authoring.modules_to_edit import names_from_modules
from autograde.common.errors import CourseError
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import global_names, parse_cell

NAMES_THE_LESSON = re.compile(r"""\b(start_lesson|progress)\(\s*["']([^"']*)""")
HEADING = re.compile(r"^(?P<level>#+) +(?P<text>.+)$", re.MULTILINE)
STATED = re.compile(r"[(\[（【]([^()\[\]（）【】]*)[)\]）】][\s*_:.]*$")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
WORDS_FOR_MARKS = re.compile(
    r"^(marks?|p|pts?|pkt|p[ou]i?n[kc]?t\w*|po[eä]n\w*|pist\w*|puan|bod\w*|poin|điểm|mark\w+)$"
    r"|балл?|бод|очк|точк|βαθμ|μονάδ|分$|点|점|درج|نقط|نقاط|علام|نمره|נקוד|अंक|คะแนน"
)
HAND_OUT = "To hand an answer out, keep its cell, make it Read-only and delete its two marker lines"


def fault(path: Path, master: Master, cell: MasterCell, problem: str) -> CourseError:
    return CourseError(f"{cell_place(path, master.cells.index(cell), cell.source)}: {problem}")


def check_gradable(
    path: Path,
    master: Master,
    defined: Mapping[str, Exercise],
    own_module: Path | None,
    modules: Collection[str] = (),
) -> None:
    """Refuse a master that can't be graded. `modules` are the files in which students write."""
    imported = names_from_modules(master, modules)
    answers, earlier = master.by_exercise("answer"), set[str]()
    for test in master.cells:
        if test.role != "test" or not (id := test.exercise):
            continue
        if id not in defined:
            near = "".join(f" Is it '{x}'?" for x in difflib.get_close_matches(id, defined, n=1))
            where = own_module or f"the copy that `textcat new COURSE {master.name}` gives you"
            problem = f"no exercise '{id}' is defined.{near} Mend the id, or define it in {where}."
            raise fault(path, master, test, problem)
        if id in earlier:
            raise fault(path, master, test, f"an earlier test cell checks '{id}'. Keep one.")
        if not _only_checks(test.source):
            problem = f'only `check("{id}")` counts here. Move the rest to a cell of its own.'
            raise fault(path, master, test, problem)
        if id not in answers and test.points and imported.isdisjoint(defined[id].reference):
            problem = (
                f"there is no answer cell for '{id}' above it. Make that cell an Autograded answer "
                f"in {PANEL}. If the answer is handed out, give this test 0 points."
            )
            raise fault(path, master, test, problem)
        own = (cell for cell in master.cells if cell.role == "answer" and cell.exercise == id)
        bound = {name for cell in own for name in global_names(cell.source).binds}
        if id in answers and (missing := sorted(defined[id].reference.keys() - bound - imported)):
            problem = f"the answer to '{id}' must define {', '.join(missing)}, like its reference."
            if parse_cell(answers[id].source) is None:
                problem = "it has a syntax error. Run it in JupyterLab to see where."
            raise fault(path, master, answers[id], problem)
        for need in defined[id].needs:
            if need.id not in earlier and not _is_given(master, need, above=test):
                problem = (
                    f"'{id}' builds on '{need.id}', which must stand above it. {HAND_OUT}. To "
                    "make it practice, keep its test cell with 0 points."
                )
                raise fault(path, master, test, problem)
        earlier.add(id)


def check_releasable(path: Path, master: Master, defined: Mapping[str, Exercise]) -> None:
    """Faults that cost nobody a mark, but would stop a student."""
    tested, bound = master.by_exercise("test"), set[str]()
    everywhere = {name for c in master.cells if c.is_code for name in global_names(c.source).binds}
    dropped = {name for id in defined.keys() - tested.keys() for name in defined[id].reference}
    for cell in (cell for cell in master.cells if cell.is_code):
        names = global_names(cell.source)
        bound |= names.binds
        for name in sorted(names.reads & dropped - everywhere):
            raise fault(path, master, cell, f"it uses `{name}`, which no cell defines. {HAND_OUT}.")
        for id in checked_exercises(cell.source):
            if "check" not in bound:
                problem = "add `from textcat_utils import check, hint` to a cell above it."
                raise fault(path, master, cell, problem)
            if id not in tested:
                problem = (
                    f"make it an Autograder tests cell in {PANEL}, with 0 points for practice."
                )
                raise fault(path, master, cell, problem)
        for call, named in NAMES_THE_LESSON.findall(cell.source):
            if named != master.name and (call == "start_lesson" or "textcat_utils" in cell.source):
                raise fault(path, master, cell, f'write {call}("{master.name}") here.')


def marks_in_headings(path: Path, master: Master) -> Iterator[str]:
    """Yield a remark on each heading that states other marks than the cells under it carry."""
    stated = []
    for number, cell in enumerate(master.cells):
        for found in HEADING.finditer(cell.blank if cell.role == "prose" or cell.is_task else ""):
            said = STATED.search(found["text"])
            if said and len(NUMBER.findall(said[1])) == 1 and len(said[1].split()) <= 3:
                worth = float(NUMBER.findall(said[1])[0].replace(",", "."))
                unit = NUMBER.sub("", said[1]).strip(" :.").casefold()
                totals = _points_under(master, number, found)
                stated.append((cell, found["text"], unit, totals[0], worth in totals))
    # A word that fits the points in one heading means marks, whatever its language.
    units = {unit[:3] for _, _, unit, _, agrees in stated if agrees}
    for cell, text, unit, total, agrees in stated:
        if not agrees and total and unit and (unit[:3] in units or WORDS_FOR_MARKS.search(unit)):
            problem = f'the heading "{text}" stands over cells that are worth {total:g}.'
            yield str(fault(path, master, cell, problem))


def _points_under(master: Master, number: int, heading: re.Match[str]) -> list[float]:
    """Return the points of a heading's whole section, and of each shorter part that it may mean."""
    totals: list[float] = []
    points = 0.0
    for place, cell in enumerate(master.cells[number:]):
        text = cell.blank if cell.role == "prose" or cell.is_task else ""
        for below in HEADING.finditer(text, heading.end() if place == 0 else 0):
            if len(below["level"]) <= len(heading["level"]):
                return [round(points, 2), *totals]
            totals.append(round(points, 2))
        points += cell.points
    return [round(points, 2), *totals]


def _is_given(master: Master, exercise: Exercise, above: MasterCell) -> bool:
    cells = master.cells[: master.cells.index(above)]
    given = (cell for cell in cells if cell.role in ("locked", "illustration"))
    return exercise.reference.keys() <= {n for c in given for n in global_names(c.source).binds}


def _only_checks(source: str) -> bool:
    """Besides the call of `autograde.kernel`, which is for plain nbgrader."""
    tree = parse_cell(source)
    rest = [s for s in tree.body if "autograde.kernel" not in ast.unparse(s)] if tree else []
    return len(rest) == 1 and ast.unparse(rest[0]).startswith("check(")
