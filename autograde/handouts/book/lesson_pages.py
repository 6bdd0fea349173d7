"""Make the page of a notebook: its cells as students get them, and the outputs of right answers."""

import mimetypes
import re
from urllib.parse import quote, unquote

from autograde.authoring.lesson import Lesson
from autograde.authoring.masters import read_master
from autograde.course.gate.outward import Gate, LeakError
from autograde.grading.master import Master, MasterCell
from autograde.handouts.book.authors_text import AuthorsText, highlighted
from autograde.handouts.book.book_page import BookPage, lesson_path, parsed, safe_path, titled_page
from autograde.handouts.book.cell_outputs import OutputWriter, note
from autograde.handouts.book.shown_outputs import ShownOutputs, picture_bytes, shown_outputs
from autograde.handouts.book.solved_runs import SolvedRun
from autograde.handouts.student_versions import StudentVersion

LEFT_OUT = "This output would give away an answer. Run the cell in your notebook to see it."


def masters_of(version: StudentVersion) -> list[Master]:
    """Return every notebook that students get with a lesson, also one that has no marks."""
    lesson, masters = version.lesson, list(version.lesson.masters)
    for name in version.notebooks:
        if name.removesuffix(".ipynb") not in lesson.notebooks:
            masters.append(read_master(lesson.folder / name, lesson.config, exercises=False))
    return masters if lesson.module else sorted(masters, key=lambda m: in_number_order(m.name))


def in_number_order(name: str) -> str:
    """Return a key by which "part2" comes before "part10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(10), name)


def language_of(master: Master) -> str:
    return str(master.metadata.get("kernelspec", {}).get("language") or "python").lower()


def lesson_page(lesson: Lesson, master: Master, run: SolvedRun | None, gate: Gate) -> BookPage:
    """Make a notebook's page. Without a `run`, it has no outputs."""
    text, pieces, files = AuthorsText(), [], dict[str, bytes]()
    writer = OutputWriter(safe_path(master.name), text)
    shown = shown_outputs(lesson, master, run, gate) if run else ShownOutputs()
    for cell in master.cells:
        if cell.is_code:
            pieces.append(_code(cell, language_of(master)))
        elif cell.released["cell_type"] == "markdown":
            prose = _with_attachments(text.markdown(cell.blank), cell, writer.notebook, files)
            is_blank = _is_for_students(cell)
            pieces.append(f'<div class="written-answer">{prose}</div>' if is_blank else prose)
        else:
            pieces.append(highlighted(cell.blank, "text"))
        if cell.id in shown.left_out:
            pieces.append(note(LEFT_OUT))
        elif cell.id in shown.outputs:
            pieces.append(writer.html(shown.outputs[cell.id]))
    own_name = lesson.id if master.name == lesson.id else f"{lesson.id}: {master.name}"
    page = titled_page(lesson_path(lesson.id, master.name), "\n".join(pieces), own_name)
    path = lesson.folder / f"{master.name}.ipynb"
    why = gate.why_not_shown(path, page.body.get_text().encode(errors="replace"))
    if why:
        raise LeakError(f"The page of {path} {why}. Remove the copy.")
    for name, content in (files | writer.figures).items():
        page.files[lesson_path(lesson.id, name)] = content
    page.notebook, page.remarks = f"{master.name}.ipynb", shown.remarks + text.remarks
    return page


def _is_for_students(cell: MasterCell) -> bool:
    return cell.role in ("answer", "written") and not cell.is_task


def _code(cell: MasterCell, language: str) -> str:
    if not cell.blank.strip():
        return ""
    kind = "exercise" if _is_for_students(cell) else "supplied"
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
            content = picture_bytes(kind, "".join(data))
            if content:
                files[name], image["src"] = content, quote(name)
    return str(soup)
