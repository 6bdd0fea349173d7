"""The small lesson that `textcat new` starts an author with."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograde.authoring.outputs import NOTEBOOK_METADATA
from autograde.grading.master import cell_id

OPENING = """\
# {title}

Some writers repeat themselves, and some never use a word twice. In this lesson you will measure \
the difference.

Run the cells in order. Below each answer, `check` says whether it is right. Keep the file \
`{lesson}.checks.json` in the same folder as this notebook."""
SETUP = """\
from textcat_utils import check, hint, start_lesson

start_lesson("{lesson}")"""
WORDS_TASK = """\
## A text is a list of words

### Exercise 1: words (? marks)

Write `words(text)`. It returns a list of the words in `text`, in order and in lower case. A word \
is whatever stands between white space."""
WORDS = """\
def words(text):
    ### BEGIN SOLUTION
    return text.lower().split()
    ### END SOLUTION"""
VARIETY_TASK = """\
## Variety is the share of words that are new

### Exercise 2: variety (? marks)

Write `variety(text)`: the number of different words, divided by the number of words. The text has \
at least one word. If you are stuck, run `hint("variety")`."""
VARIETY = """\
def variety(text):
    ### BEGIN SOLUTION
    return len(set(words(text))) / len(words(text))
    ### END SOLUTION"""
QUESTION = """\
### Written answer (? marks)

A novel scores far lower than a postcard. Does its author know fewer words? Explain."""
MODEL_ANSWER = """\
**Model answer.** No. The longer a text runs, the more of its words have been used already, so \
variety falls with length. Compare samples of the same length.

**Rubric.** 1 mark: variety falls as a text grows."""
CLOSING = """\
## Have you finished?

Save the notebook, then run the cell below. It checks every answer again, and shows what is left \
to do. If you have lost an answer cell, run `blank_cell("words")` in a new cell, with the name \
from that answer's `check`, and you will get a fresh one."""
FINISH = """\
from textcat_utils import blank_cell, progress

progress("{lesson}")"""


def starter_module(lesson: str) -> bytes:
    text = Path(__file__).with_name("starter_exercises.py.txt").read_text("utf-8")
    return text.replace("LESSON", lesson).encode()


def starter_master(lesson: str) -> bytes:
    title = lesson.replace("_", " ").replace("-", " ").capitalize()
    cells = [
        new_markdown_cell(OPENING.format(title=title, lesson=lesson)),
        new_code_cell(SETUP.format(lesson=lesson), **_labelled("setup", locked=True)),
        *_exercise("words", WORDS_TASK, WORDS, points=2),
        *_exercise("variety", VARIETY_TASK, VARIETY, points=3),
        new_code_cell('variety("To be or not to be")'),
        new_markdown_cell(QUESTION),
        new_markdown_cell(MODEL_ANSWER, **_labelled("length", grade=True, solution=True, points=1)),
        new_markdown_cell(CLOSING),
        new_code_cell(FINISH.format(lesson=lesson), id="progress"),
    ]
    return (nbformat.writes(new_notebook(cells=cells, metadata=NOTEBOOK_METADATA)) + "\n").encode()


def _exercise(id: str, task: str, answer: str, points: float) -> list[Any]:
    test = _labelled(cell_id(id, "test"), grade=True, locked=True, points=points)
    return [
        new_markdown_cell(task),
        new_code_cell(answer, **_labelled(cell_id(id, "answer"), solution=True)),
        new_code_cell(f'check("{id}")', **test),
    ]


def _labelled(id: str, **labels: Any) -> dict[str, Any]:
    unset = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    return {
        "id": id,
        "metadata": {"nbgrader": unset | labels | {"grade_id": id, "schema_version": 3}},
    }
