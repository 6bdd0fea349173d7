"""Python files beside the master in which students write, and their student versions."""

import ast
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from traitlets.config import Config

from autograde.authoring.nbgrader_settings import markers_of
from autograde.common.errors import CourseError
from autograde.grading.master import Master
from autograde.grading.names import parse_cell

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def files_with_solutions(files: Mapping[str, bytes], code: str, config: Config) -> list[str]:
    """Return the .py files that have solution markers, and that the masters' `code` uses.

    One that nothing uses is more likely a stray copy of the answers, which the gate refuses.
    """
    begin = markers_of("SOLUTION", config)[0].encode()
    modules = {name: content for name, content in files.items() if name.endswith(".py")}
    found = []
    for name in (name for name, content in modules.items() if begin in content):
        others = (data.decode(errors="replace") for other, data in modules.items() if other != name)
        path = PurePosixPath(name)
        word = re.escape(path.parent.name if path.stem == "__init__" else path.stem)
        uses = re.compile(rf"^[ \t]*(import|from|%run|%aimport)\b.*\b{word}\b", re.MULTILINE)
        if any(uses.search(text) for text in [code, *others]):
            found.append(name)
    return found


def without_solutions(place: str, content: bytes, config: Config) -> bytes:
    """Put the stub in place of each solution, as nbgrader does in a cell."""
    begin, end = (marker.encode() for marker in markers_of("SOLUTION", config))
    stub = config.get("ClearSolutions", {}).get("code_stub", {}).get("python", STUB)
    lines, inside = [], False
    for number, line in enumerate(content.splitlines(keepends=True), 1):
        if (begin in line and inside) or (end in line and not inside):
            raise CourseError(f"{place}, line {number}: its BEGIN and END lines don't pair up.")
        if begin in line:
            indent = line[: len(line) - len(line.lstrip())]
            ending = line[len(line.rstrip(b"\r\n")) :]
            lines += [indent + each.encode() + ending for each in stub.split("\n")]
        if begin in line or end in line:
            inside = not inside
        elif not inside:
            lines.append(line)
    if inside:
        raise CourseError(f"{place}: its last solution has no END line. Add one.")
    return b"".join(lines)


def names_from_modules(master: Master, files: Collection[str]) -> set[str]:
    """Return the names that the master's cells import from these files."""
    modules = {PurePosixPath(name).parts[0].removesuffix(".py") for name in files}
    names = set()
    for cell in (cell for cell in master.cells if cell.is_code and modules):
        for node in ast.walk(parse_cell(cell.source) or ast.Pass()):
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] in modules:
                names |= {alias.asname or alias.name for alias in node.names}
            elif isinstance(node, ast.Import):
                tops = [(alias.asname, alias.name.split(".")[0]) for alias in node.names]
                names |= {given or top for given, top in tops if top in modules}
    return names
