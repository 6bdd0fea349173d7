"""A small assignment with something of each withheld kind, and ways to let those slip out."""

import base64
import bz2
import gzip
import html
import io
import json
import lzma
import pickle
import tarfile

from author_tools import labelled, write_master
from lms_tools import zipped
from matplotlib import rc_context
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

RIVERS = "rivers"
SOLUTION = """    mean_depth = sum(depths) / len(depths)
    cross_section = width * mean_depth
    return cross_section * speed"""
ANSWER = f"""def discharge(width, depths, speed):
    ### BEGIN SOLUTION
{SOLUTION}
    ### END SOLUTION"""
HIDDEN = "assert discharge(17, [3, 5, 13], 2) == 238\nassert discharge(29, [7], 11) == 2233"
TEST = f"assert discharge(1, [1], 1) == 1\n### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS"
MODEL = (
    "Friction with the **bed** slows the lowest water, so the surface is faster than the mean. "
    "A float therefore overstates the discharge by about a fifth."
)
PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def write_rivers(course):
    cells = [
        new_markdown_cell(
            "# Rivers\n\nWork out the discharge. Start from `sum(depths) / len(depths)`."
        ),
        labelled("answer", "answer", ANSWER),
        labelled("test", "test", TEST, 3),
        labelled("written", "why", MODEL, 2, markdown=True),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    write_master(course, RIVERS, cells)
    return course.master_path(RIVERS)


def as_pdf(text):
    figure = Figure(figsize=(20, 8))
    figure.text(0.01, 0.9, text.replace("$", r"\$"), va="top", size=6)
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def as_tar(name, content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return file.getvalue()


def as_page(text):
    """With a tag around each word, as a highlighter leaves it."""
    words = [f"<span>{html.escape(word)}</span>" for word in text.replace("**", "").split(" ")]
    return f"<html><body><pre>{' '.join(words)}</pre></body></html>".encode()


def as_notebook(text, *, printed=False):
    cell = new_code_cell("" if printed else text)
    cell.outputs = [new_output("stream", text=text)] if printed else []
    return json.dumps(new_notebook(cells=[cell])).encode()


# By a file's name: how a text is saved in it.
SAVED_AS = {
    "notes.txt": str.encode,
    "windows.txt": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "helpers.py": lambda text: "\n".join(f"# {line}" for line in text.split("\n")).encode(),
    "tabs.py": lambda text: text.replace("    ", "\t").replace(" = ", "=").encode(),
    ".draft.swp": lambda text: b"b0VIM\0\0" + text.replace("\n", "\0").encode(),
    "data/state.json": lambda text: json.dumps({"last": {"code": text}}).encode(),
    "cache.pickle": lambda text: pickle.dumps([text]),
    "page.html": as_page,
    "notes.docx": lambda text: zipped({"word/document.xml": as_page(text)}),
    "handout.pdf": as_pdf,
    "Untitled.ipynb": as_notebook,
    "Untitled1.ipynb": lambda text: as_notebook(text, printed=True),
    "mail.eml": lambda text: (
        b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode())
    ),
}
# By the end of a file's name: how another file is packed in it.
PACKED_AS = {
    ".zip": lambda name, content: zipped({name: content}),
    ".tgz": as_tar,
    ".gz": lambda name, content: gzip.compress(content),
    ".bz2": lambda name, content: bz2.compress(content),
    ".xz": lambda name, content: lzma.compress(content),
    ".dat": lambda name, content: zipped({name: content}),
}
