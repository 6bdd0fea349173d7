"""List what students must not get: answers, hidden tests, references and the marking texts.

It reads masters as plain JSON, so it is quick, and works on a lesson that can't be built.
"""

import ast
import base64
import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from traitlets.config import Config

from autograde.authoring.lesson import MAX_GIVEN_MB, Lesson
from autograde.authoring.nbgrader_settings import REGIONS, markers_of
from autograde.common.files import MEGABYTE, PACKAGE

DEFINITION = re.compile(r"^(?:def|class) (\w+)", re.MULTILINE)
SAMPLED_BYTES = 200_000  # of the marking texts


@dataclass
class SplitCell:
    """A cell of a master, as what students see and what is taken out."""

    number: int
    id: str
    labels: dict[str, Any]
    is_code: bool
    source: str
    shown: str = ""
    regions: list[str] = field(default_factory=list)
    leads: list[list[str]] = field(default_factory=list)  # for each region: the lines shown above
    stray_marker: str = ""  # an END line that has no BEGIN line
    pictures: list[bytes] = field(default_factory=list)  # pasted into what is taken out


@dataclass(frozen=True)
class Withheld:
    what: str  # in words that follow "holds"
    lesson: str
    text: str
    is_code: bool = True
    cell: SplitCell | None = None


def split_master(path: Path, config: Config) -> list[SplitCell]:
    """Split each cell of a master. A file that is no notebook, or is too large, has none."""
    try:
        if path.stat().st_size > MAX_GIVEN_MB * MEGABYTE:
            return []
        cells = json.loads(path.read_bytes())["cells"]
        return [_split(number, cell, config) for number, cell in enumerate(cells)]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []


def split_modules(lesson: Lesson) -> list[SplitCell]:
    """Split each .py file in which students write, as if it were an answer cell."""
    cells = []
    for name, content in lesson.solved_files.items():
        source = content.decode(errors="replace").replace("\r\n", "\n")
        labels = {"nbgrader": {"solution": True, "grade_id": name}}
        data = {"cell_type": "code", "source": source, "metadata": labels}
        cells.append(_split(0, data, lesson.config))
    return cells


def markers(config: Config) -> dict[str, str]:
    """Return each BEGIN marker's END marker, as the course spells them."""
    return dict(markers_of(region, config) for region in REGIONS)


def _split(number: int, data: Any, config: Config) -> SplitCell:
    labels, source = data["metadata"].get("nbgrader") or {}, "".join(data["source"])
    cell = SplitCell(number, data.get("id", ""), labels, data["cell_type"] == "code", source)
    pairs, shown, awaited = markers(config), list[str](), ""
    for line in source.split("\n"):
        begun = [end for begin, end in pairs.items() if begin in line]
        if awaited:
            if awaited in line:
                awaited = ""
            else:
                cell.regions[-1] += f"{line}\n"
        elif begun:
            awaited = begun[0]
            cell.regions.append("")
            cell.leads.append(list(shown))
        elif any(end in line for end in pairs.values()):
            cell.stray_marker = line.strip()
        else:
            shown.append(line)
    if labels.get("solution") and next(iter(pairs)) not in source:  # then all of it is the answer
        shown, cell.regions, cell.leads = [], [source], [[]]
    cell.shown = "\n".join(shown)
    for name, forms in (data.get("attachments") or {}).items():
        if cell.regions and f"attachment:{name}" not in unquote(cell.shown):
            for encoded in forms.values():
                with contextlib.suppress(ValueError):
                    cell.pictures.append(base64.b64decode("".join(encoded)))
    return cell


def withheld_in(lesson: Lesson, cells: list[SplitCell]) -> Iterator[Withheld]:
    """Yield all that is withheld of a lesson, whose masters have these cells."""
    functions = set()
    for cell in cells:
        if not cell.regions:
            continue
        kind = "the answer" if cell.is_code else "the model answer"
        if cell.is_code and not cell.labels.get("solution"):
            kind = "the hidden tests"
        what = f"{kind} of '{cell.labels.get('grade_id', cell.id)}' in {lesson.id}"
        yield Withheld(what, lesson.id, "\n".join(cell.regions), cell.is_code, cell)
        functions |= set(DEFINITION.findall(cell.source))
    yield from _references(lesson, functions)
    if lesson.marking_texts:
        yield Withheld(f"the marking texts of {lesson.id}", "", _sample(lesson.marking_texts))


def _references(lesson: Lesson, functions: set[str]) -> Iterator[Withheld]:
    """Yield the functions that bear an answer's name, or that a module gives as `reference`."""
    if not lesson.module:
        return
    own = [lesson.module, *(path for path in lesson.module_files if path.suffix == ".py")]
    sources = [path.read_text("utf-8", errors="replace") for path in own if lesson.own]
    used = lesson.module.read_text("utf-8", errors="replace")
    for path in (PACKAGE / "reference").glob("*.py"):
        if re.search(rf"autograde\.reference(\.| import .*\b){path.stem}\b", used):
            sources.append(path.read_text("utf-8"))
    for given in re.findall(r"reference=([\[{].*?[\]}])", used, re.DOTALL):
        functions = functions | set(re.findall(r"\w+", given))
    for source in sources:
        with contextlib.suppress(SyntaxError, ValueError):
            lines = source.split("\n")
            for node in ast.parse(source).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in functions:
                    body = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                    yield Withheld(f"the reference `{node.name}` of {lesson.id}", lesson.id, body)


def _sample(place: Path) -> str:
    """Return the long lines near the start of a file, or of each of a folder's first files."""
    paths = [place] if place.is_file() else sorted(filter(Path.is_file, place.rglob("*")))[:200]
    lines = []
    for path in paths:
        with path.open("rb") as file:
            lines += file.read(SAMPLED_BYTES // len(paths)).decode(errors="ignore").splitlines()
    return "\n".join(line for line in lines if len(line) >= 40)
