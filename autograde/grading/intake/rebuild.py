"""Rebuild a submission on the master: its locked cells, the student's work, the student's order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograde.common.reasons import NeedsReview, Reason, reason
from autograde.grading.intake.matching import (
    as_code,
    is_untouched,
    match_cells,
    sets_up,
    tidy,
    wording_digest,
    written_nearby,
)
from autograde.grading.intake.notebook_cells import SubmittedCell
from autograde.grading.intake.pictures import take_pictures
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import global_names

GRADED_ROLES = ("locked", "answer", "test", "written")


@dataclass(eq=False)
class Cell:
    source: str
    is_code: bool
    master: MasterCell | None = None  # None for a cell that the student added
    own: bool = True  # the student wrote or changed it
    tagged_to_skip: bool = False  # by the student

    @property
    def is_skipped(self) -> bool:
        return self.tagged_to_skip or bool(self.master and self.master.is_skipped)

    @property
    def role(self) -> str:
        return self.master.role if self.master else "added"


@dataclass
class RebuiltNotebook:
    cells: list[Cell]
    repairs: list[Reason] = field(default_factory=list)
    rival_answers: set[str] = field(default_factory=set)  # exercises answered twice, differently
    passed_checks: set[str] = field(default_factory=set)  # exercises, by the saved outputs
    pictures: dict[str, str] = field(default_factory=dict)  # data addresses, by name in the text
    beside: dict[str, bytes] = field(default_factory=dict)  # the files for its working folder
    unread: dict[str, bytes] = field(default_factory=dict)  # other files, which may hold work
    edited: dict[str, bytes] = field(default_factory=dict)  # given files that were theirs to edit
    left_out: list[str] = field(default_factory=list)  # such files that were not handed in

    @property
    def own_text(self) -> set[str]:
        return {tidy(cell.source) for cell in self.cells if cell.own} - {""}


def untouched(ours: MasterCell) -> Cell:
    return Cell(ours.blank, ours.is_code, ours, own=False)


def rebuild(
    name: str,
    cells: list[SubmittedCell],
    master: Master,
    names: Mapping[str, Sequence[str]],
    beside: Mapping[str, bytes],
) -> RebuiltNotebook:
    work = RebuiltNotebook([], beside=dict(beside))
    cells = list(_with_texts_settled(cells, master, work))
    matched = match_cells(cells, master, names)
    _require_this_lesson(name, cells, master, matched)
    work.passed_checks = {o.exercise for c, o in matched.items() if c.passed and o.exercise}
    by_id = {ours.id: ours for ours in master.cells}
    chosen = {ours.id: cell for cell, ours in matched.items()}
    written, absorbed = _written_answers(cells, master, matched, work.repairs)
    for cell in cells:
        if cell in matched:
            if _is_earlier_code(cell, matched[cell], master):
                # As it was, since the student's code may use the names that it sets.
                work.cells.append(Cell(cell.source, True, matched[cell], own=False))
            else:
                work.cells += _restore(cell, matched[cell], work.repairs)
            if matched[cell].role == "illustration":
                work.cells[-1].tagged_to_skip = master.skipping_tag in cell.tags
        elif cell in absorbed:
            continue
        elif cell.grade_id in chosen:
            _add_copy(cell, chosen[cell.grade_id], by_id[cell.grade_id], names, work)
        else:
            skipped = master.skipping_tag in cell.tags
            work.cells.append(Cell(cell.source, cell.is_code, tagged_to_skip=skipped))
    _insert_missing(work, master, written)
    for rebuilt in work.cells:
        if rebuilt.master and rebuilt.master.id in written:
            rebuilt.source, rebuilt.own = written[rebuilt.master.id], True
    stripped = [
        c for c, ours in matched.items() if ours.role in GRADED_ROLES and c.grade_id != ours.id
    ]
    if stripped:
        work.repairs.insert(0, reason("labels_lost", count=len(stripped)))
    return work


def _with_texts_settled(
    cells: list[SubmittedCell], master: Master, work: RebuiltNotebook
) -> Iterator[SubmittedCell]:
    """Wording of an earlier release becomes today's, and pictures are taken out of the rest."""
    current = {ours.id: ours.blank for ours in master.cells if not ours.is_code}
    blanks = set(current.values())
    code = {ours.id for ours in master.cells if ours.is_code}
    written = [ours for ours in master.cells if ours.role == "written"]
    for cell in cells:
        if (
            cell.is_code
            or cell.source in blanks
            or any(is_untouched(cell.source, w) for w in written)
        ):
            yield cell
            continue
        id = master.wording.get(wording_digest(cell.source))
        if id is None or id in code:
            text = take_pictures(cell.source, cell.attachments, work.beside, work.pictures)
            yield replace(cell, source=text)
        elif blank := current.get(cell.grade_id or "") or current.get(id):
            yield replace(cell, source=blank)


def _is_earlier_code(cell: SubmittedCell, ours: MasterCell, master: Master) -> bool:
    """Say whether it is a supplied cell or a blank answer, just as an earlier release had it."""
    if not cell.is_code or ours.role not in ("illustration", "answer"):
        return False
    if is_untouched(cell.source, ours):
        return False
    return master.wording.get(wording_digest(cell.source)) == ours.id


def _require_this_lesson(
    name: str,
    cells: list[SubmittedCell],
    master: Master,
    matched: Mapping[SubmittedCell, MasterCell],
) -> None:
    ids = {ours.id for ours in master.cells}
    telling = ("answer", "test") if master.by_exercise("test") else ("answer", "test", "written")
    if not any(cell.role in telling for cell in master.cells):  # a lesson that is only to be read
        return
    ours = sum(cell.role in telling for cell in matched.values())
    foreign = {c.grade_id for c in cells if c.grade_id and c.grade_id not in ids}
    if ours == 0 or len(foreign) > 2 * ours:
        headings = (
            cell.source for cell in cells if not cell.is_code and cell.source.startswith("# ")
        )
        title = next(headings, "").partition("\n")[0][2:80]
        if title and title != master.title:
            raise NeedsReview(reason("other_title", name=name, lesson=master.name, heading=title))
        raise NeedsReview(reason("other_lesson", name=name, lesson=master.name))


def _restore(cell: SubmittedCell, ours: MasterCell, repairs: list[Reason]) -> list[Cell]:
    original = untouched(ours)
    if is_untouched(cell.source, ours):
        return [original]
    if ours.role in ("locked", "test"):
        repairs.append(reason("cell_changed", ours.id))
        changed = Cell(cell.source, cell.is_code)
        # Any other locked cell, such as an answer that is now handed out, has the last word.
        return [original, changed] if sets_up(ours.source) else [changed, original]
    if ours.role == "answer":
        if not cell.is_code:
            repairs.append(reason("cell_made_text", ours.id))
        return [Cell(as_code(cell), True, ours)]
    if ours.role == "written":
        return [Cell(cell.source, original.is_code, ours)]
    return [Cell(cell.source, cell.is_code, ours)]


def _add_copy(
    cell: SubmittedCell,
    chosen: SubmittedCell,
    ours: MasterCell,
    names: Mapping[str, Sequence[str]],
    work: RebuiltNotebook,
) -> None:
    """A blank copy is dropped, as it would only undo the answer. Any other is the student's own."""
    blank = is_untouched(cell.source, ours)
    note = reason("blank_copy" if blank else "changed_copy", ours.id)
    if note not in work.repairs:
        work.repairs.append(note)
    if blank:
        return
    work.cells.append(Cell(cell.source, cell.is_code))
    if ours.role == "answer" and ours.exercise and tidy(cell.source) != tidy(chosen.source):
        both = global_names(cell.source).binds & global_names(chosen.source).binds
        if cell.is_code and not both.isdisjoint(names[ours.exercise]):
            work.rival_answers.add(ours.exercise)


def _written_answers(
    cells: list[SubmittedCell],
    master: Master,
    matched: Mapping[SubmittedCell, MasterCell],
    repairs: list[Reason],
) -> tuple[dict[str, str], set[SubmittedCell]]:
    """The text of each written answer that lies partly outside its cell, and the cells it took."""
    answers, absorbed = {}, set()
    for ours in master.cells:
        if ours.role != "written" or ours.is_code or ours.is_task:
            continue
        nearby = written_nearby(ours, cells, master, matched)
        absorbed.update(nearby)
        parts = [cell for cell in cells if matched.get(cell) is ours or cell in nearby]
        texts = {tidy(c.source): c.source for c in parts if not is_untouched(c.source, ours)}
        if nearby and texts:
            answers[ours.id] = "\n\n".join(texts.values())
            repairs.append(reason("answer_gathered", ours.id))
    return answers, absorbed


def _insert_missing(work: RebuiltNotebook, master: Master, written: Mapping[str, str]) -> None:
    present = {cell.master.id: cell for cell in work.cells if cell.master}
    place = 0
    for ours in master.cells:
        if ours.id in present:
            place = work.cells.index(present[ours.id]) + 1
            continue
        if ours.role == "locked" and sets_up(ours.source):
            first_code = next((i for i, cell in enumerate(work.cells) if cell.is_code), place)
            place = min(place, first_code)
        work.cells.insert(place, untouched(ours))
        place += 1
        if ours.role in GRADED_ROLES and ours.id not in written:
            work.repairs.append(reason("cell_missing", ours.id))
