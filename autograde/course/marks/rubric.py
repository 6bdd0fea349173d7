"""A written question's rubric: read from its master, and once used, kept in the gradebook."""

import re
from collections.abc import Collection
from dataclasses import astuple, dataclass

import sqlalchemy as sql

from autograde.authoring.lesson import Lesson
from autograde.common.errors import CourseError
from autograde.course.tables import GRADES, RUBRICS, TICKS

HEADING = re.compile(r"(?:^|\n)[#* ]*(?:Rubric|Marking scheme)\b[.:* ]*", re.IGNORECASE)
COUNTS = {"two": 2, "three": 3, "four": 4}
# At the start of a sentence or of a list's entry: "1 mark:", "- (0.5 points)", "2 marks for".
ITEM = re.compile(
    r"(?:^[ \t]*(?:[-*+] +|\d+[.)] +)?|(?<=[.;)]) +)[*(\[]*"
    r"(?P<worth>[-+−]?\d+(?:[.,]\d+)?|half a|½) (?:mark|point|pt)s?\b[*)\]]*[:.–—-]?\**\s*"
    rf"(?:for each of (?P<each>{'|'.join(COUNTS)}) )?",
    re.IGNORECASE | re.MULTILINE,
)
CHOICE = re.compile(r"\b(at most|up to|maximum|max|any (one|two|three|four|\d))\b", re.IGNORECASE)
MARKERS = re.compile(r"^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    id: str
    text: str  # Markdown
    worth: float


def split_master(source: str, points: float) -> tuple[str, list[Item]]:
    """Return the model answer and the rubric's items. With no rubric, one item gives full marks."""
    model, *rubric = HEADING.split(MARKERS.sub("", source), maxsplit=1)
    text = "".join(rubric)
    starts, entries = list(ITEM.finditer(text)), []
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None]):
        said, count = text[start.end() : end].strip(), COUNTS.get((start["each"] or "").lower())
        number = start["worth"].replace(",", ".").replace("−", "-")
        worth = float(number) if number[-1].isdecimal() else 0.5
        texts = [f"{n} of {count} {said}" for n in range(1, count + 1)] if count else [said]
        entries += [(each[:1].upper() + each[1:], worth) for each in texts]
    if aside := text[: starts[0].start() if starts else None].strip():
        model += f"\n\n{aside}"
    items = [Item(str(n), *entry) for n, entry in enumerate(entries or [("Right.", points)], 1)]
    return model.strip(), items


def check_rubrics(lesson: Lesson) -> None:
    """Refuse a master's rubric whose items don't add up to its question's marks."""
    from autograde.authoring.masters import cell_place  # it loads all of nbconvert

    for master in lesson.masters:
        for cell in (cell for cell in master.cells if cell.role == "written" and cell.points):
            items = split_master(cell.source, cell.points)[1]
            worths = [item.worth for item in items if item.worth > 0]
            total, rubric = round(sum(worths), 2), HEADING.split(cell.source, maxsplit=1)[-1]
            has_choice = total > cell.points >= max(worths, default=0) and CHOICE.search(rubric)
            if total != cell.points and not has_choice:
                listed = "".join(f"\n    {item.worth:g}: {item.text[:60]}" for item in items)
                path, place = lesson.notebooks[master.name], master.cells.index(cell)
                raise CourseError(
                    f"{cell_place(path, place, cell.source)}: it is worth {cell.points:g}, but its "
                    f"rubric reads as {total:g}. Reword an item, or if some are alternatives, add "
                    f'"at most {cell.points:g}".{listed}'
                )


def stored_rubric(db: sql.Connection, cell: str) -> list[Item] | None:
    entries = db.scalar(sql.select(RUBRICS.c.entries).filter_by(cell_id=cell))
    return None if entries is None else [Item(*entry) for entry in entries]


def store_rubric(db: sql.Connection, cell: str, items: list[Item]) -> None:
    db.execute(RUBRICS.delete().filter_by(cell_id=cell))
    db.execute(RUBRICS.insert(), {"cell_id": cell, "entries": list(map(astuple, items))})


def earned_items(db: sql.Connection, cells: Collection[str]) -> dict[str, tuple[Item, ...]]:
    """Return the ticked items by grade, for the marks in these cells that were made of ticks."""
    query = (
        sql.select(TICKS.c.grade_id, TICKS.c.ticked, RUBRICS.c.entries)
        .join(GRADES, (GRADES.c.id == TICKS.c.grade_id) & (GRADES.c.manual_score == TICKS.c.score))
        .join(RUBRICS, RUBRICS.c.cell_id == GRADES.c.cell_id)
        .where(GRADES.c.cell_id.in_(cells))
    )
    return {
        grade: tuple(Item(*entry) for entry in entries if entry[0] in ticked)
        for grade, ticked, entries in db.execute(query)
    }
