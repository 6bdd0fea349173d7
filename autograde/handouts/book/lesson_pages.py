"""Make the page of a notebook: its cells as students get them, and the outputs of right answers."""

import base64
import mimetypes
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import cell_place, read_master
from autograde.authoring.revealing_outputs import SHOWS_ANSWER, question_names, revealing_cells
from autograde.course.gate.outward import Gate, LeakError
from autograde.grading.master import Master, MasterCell
from autograde.grading.names import global_names
from autograde.handouts.book.authors_text import AuthorsText, highlighted
from autograde.handouts.book.book_page import BookPage, parsed, titled_page
from autograde.handouts.book.cell_outputs import OutputWriter
from autograde.handouts.book.solved_runs import SolvedRun
from autograde.handouts.student_versions import StudentVersion

LESSONS = "lessons"  # the book's folder of lessons, which is laid out like a kit's notebooks/
ABOUT_THE_READER = {"blank_cell", "check", "hint", "practice", "progress"}
LEFT_OUT = (
    '<p class="cell-note">This output would give away an answer. '
    "Run the cell in your notebook to see it.</p>"
)


def masters_of(version: StudentVersion) -> list[Master]:
    """Return every notebook that students get with a lesson, also one that has no marks."""
    lesson, masters = version.lesson, list(version.lesson.masters)
    for name in version.notebooks:
        if name.removesuffix(".ipynb") not in lesson.notebooks:
            masters.append(read_master(lesson.folder / name, lesson.config, exercises=False))
    return masters if lesson.module else sorted(masters, key=lambda master: master.name)


def language_of(master: Master) -> str:
    return str(master.metadata.get("kernelspec", {}).get("language") or "python").lower()


def lesson_page(lesson: Lesson, master: Master, run: SolvedRun | None, gate: Gate) -> BookPage:
    """Make a notebook's page. Without a `run`, it has no outputs."""
    text, pieces, files = AuthorsText(), [], dict[str, bytes]()
    writer, path = OutputWriter(master.name, text), lesson.folder / f"{master.name}.ipynb"
    outputs = dict(_outputs_to_show(lesson, master, run)) if run else {}
    for number, cell in enumerate(master.cells):
        if cell.is_code:
            pieces.append(_code(cell, language_of(master)))
        elif cell.released["cell_type"] == "markdown":
            prose = _with_attachments(text.markdown(cell.blank), cell, master.name, files)
            is_blank = cell.role in ("written", "answer") and not cell.is_task
            pieces.append(f'<div class="written-answer">{prose}</div>' if is_blank else prose)
        else:
            pieces.append(highlighted(cell.blank, "text"))
        shown = outputs.get(cell.id, [])
        if shown is None:
            pieces.append(LEFT_OUT)
        elif shown:
            earlier_figures = len(writer.figures)
            pieces.append(writer.html(shown))
            figures = list(writer.figures.values())[earlier_figures:]
            for content in [pieces[-1].encode(errors="replace"), *figures]:
                why = gate.why_not_shown(path, content)
                if why:
                    raise LeakError(
                        f"{cell_place(path, number, cell.source)}: its output {why}. To leave the "
                        f"output out of the book, give the cell the tag {SHOWS_ANSWER}."
                    )
    own_name = lesson.id if master.name == lesson.id else f"{lesson.id}: {master.name}"
    page = titled_page(f"{LESSONS}/{lesson.id}/{master.name}", "\n".join(pieces), own_name)
    why = gate.why_not_shown(path, page.body.get_text().encode(errors="replace"))
    if why:
        raise LeakError(f"The page of {path} {why}. Remove the copy.")
    for name, content in (files | writer.figures).items():
        page.files[f"{LESSONS}/{lesson.id}/{name}"] = content
    page.remarks = text.remarks
    return page


def _outputs_to_show(
    lesson: Lesson, master: Master, run: SolvedRun
) -> Iterator[tuple[str, list[dict[str, Any]] | None]]:
    """Yield each supplied cell's id and outputs. Outputs that would state an answer are None."""
    code = [cell for cell in master.cells if cell.is_code]
    answers = {cell.id: set(names) for cell, names in zip(code, run.short_answers)}
    left_out = revealing_cells(master, answers | question_names(lesson, master))
    for cell, outputs in zip(code, run.outputs):
        if cell.role not in ("illustration", "locked") or not outputs:
            continue
        if lesson.module and ABOUT_THE_READER & global_names(cell.source).reads:
            continue
        # What a hidden part of a cell prints is hidden too.
        is_whole = cell.source.strip() == cell.blank.strip()
        yield cell.id, outputs if is_whole and cell.id not in left_out else None


def _code(cell: MasterCell, language: str) -> str:
    if not cell.blank.strip():
        return ""
    kind = "exercise" if cell.role in ("answer", "written") and not cell.is_task else "supplied"
    code = highlighted(cell.blank, "ipython3" if language == "python" else language)
    return f'<div class="cell-code {kind}">{code}</div>'


def _with_attachments(html: str, cell: MasterCell, notebook: str, files: dict[str, bytes]) -> str:
    """Add the pictures that are pasted into a cell to `files`, and show them from there."""
    attached = cell.released.get("attachments")
    if not attached:
        return html
    soup = parsed(html)
    for image in soup.select('img[src^="attachment:"]'):
        forms = attached.get(unquote(str(image["src"]).removeprefix("attachment:")), {})
        for kind, data in list(forms.items())[:1]:
            name = f"{notebook}-picture-{len(files) + 1}{mimetypes.guess_extension(kind) or ''}"
            text = "".join(data)
            files[name] = text.encode() if "<svg" in text else base64.b64decode(text)
            image["src"] = quote(name)
    return str(soup)
