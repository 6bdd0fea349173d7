"""Read a notebook's cells from its bytes, asking no more of the file than grading needs."""

import json
from dataclasses import dataclass, replace
from typing import Any

from autograde.common.reasons import NeedsReview, reason
from autograde.grading.intake.from_colab import without_set_up
from autograde.grading.limits import TextcatLimits

SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
}


@dataclass(frozen=True, eq=False)
class SubmittedCell:
    is_code: bool
    source: str
    id: str | None
    grade_id: str | None
    attachments: Any = None  # pasted pictures, as the file has them
    passed: bool = False  # its saved output is that of a `check` that said right
    tags: tuple[str, ...] = ()


def read_cells(name: str, content: bytes, limits: TextcatLimits) -> list[SubmittedCell]:
    match _parse(name, content, limits):
        case {"cells": list(raw)}:
            pass
        case {"worksheets": [{"cells": list(raw)}, *_]}:  # nbformat 3
            pass
        case _:
            raise NeedsReview(reason("not_a_notebook", name=name))
    if len(raw) > limits.cells:
        raise NeedsReview(reason("too_many_cells", name=name, count=len(raw), limit=limits.cells))
    cells = [_cell(name, number, cell) for number, cell in enumerate(raw, 1)]
    if sum(len(cell.source) for cell in cells if cell.is_code) > limits.source_characters:
        raise NeedsReview(reason("too_much_code", name=name, limit=limits.source_characters))
    rest = ((cell, without_set_up(cell.source)) for cell in cells)
    return [replace(cell, source=text) for cell, text in rest if text or not cell.source]


def _parse(name: str, content: bytes, limits: TextcatLimits) -> Any:
    start = content[:200].lstrip().lower()
    if not content.strip():
        raise NeedsReview(reason("file_empty", name=name))
    for signature, kind in SIGNATURES.items():
        if start.startswith(signature.lower()):
            raise NeedsReview(reason("other_file_type", name=name, kind=kind))
    too_deep = NeedsReview(reason("nested_too_deep", name=name, limit=limits.nesting))
    try:
        data = json.loads(content)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise NeedsReview(reason("not_json", name=name, error=str(error))) from None
    level, depth = [data], 0
    while level := [item for item in level if isinstance(item, list | dict)]:
        if (depth := depth + 1) > limits.nesting:
            raise too_deep
        level = [
            part for item in level for part in (item.values() if isinstance(item, dict) else item)
        ]
    return data


def _cell(name: str, number: int, cell: Any) -> SubmittedCell:
    source = cell.get("source", cell.get("input")) or "" if isinstance(cell, dict) else None
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise NeedsReview(reason("cell_damaged", name=name, number=number))
    grade_id = None
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(labelled)}}}:
            grade_id = labelled
    tags: tuple[str, ...] = ()
    match cell:
        case {"metadata": {"tags": list(listed)}}:
            tags = tuple(map(str, listed[:20]))
    return SubmittedCell(
        is_code=cell.get("cell_type") not in ("markdown", "raw", "heading"),
        # JSON can spell half of a surrogate pair, which no file or database can store.
        source=source.encode(errors="replace").decode().replace("\r\n", "\n"),
        id=cell["id"] if isinstance(cell.get("id"), str) else None,
        grade_id=grade_id,
        attachments=cell.get("attachments"),
        passed=_passed(cell.get("outputs")),
        tags=tags,
    )


def _passed(outputs: Any) -> bool:
    match outputs:
        case [*_, {"data": {"text/plain": str(text) | [str(text), *_]}}]:
            return text.startswith("✓")
    return False
