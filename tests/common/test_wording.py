"""The one table of words for reasons."""

import ast
import re
import string

import pytest

from autograde.common.files import PACKAGE
from autograde.common.reasons import CellName, Reason, reason
from autograde.common.wording import WORDING

TYPED = "Over the length limit, {0} in the sandbox: The cell length was  wrong. Remove all but one."
NAMES = {"length": CellName("“Length”", "Your cell for “Length”")}


def fields_of(text):
    return {name: spec for _, name, spec, _ in string.Formatter().parse(text or "") if name}


@pytest.mark.parametrize("code", WORDING)
def test_every_reason_can_be_stored_and_worded_for_both_readers(code):
    wording = WORDING[code]
    wanted = fields_of(wording.instructor) | fields_of(wording.remedy)
    fields = {name: 7 if spec else TYPED for name, spec in wanted.items() if name != "cell"}
    stored = Reason.from_json(reason(code, "length", **fields).to_json())
    assert str(stored).startswith(stored.problem) and stored.problem
    if TYPED in fields.values():
        assert TYPED in str(stored)
    told = stored.for_student(NAMES)
    assert "textcat" not in told and "length" not in told.replace(TYPED, "")
    at_the_desk = stored.for_desk(NAMES).replace(TYPED, "")
    assert not re.search(r"`textcat|--|length", at_the_desk)


def test_a_student_gets_a_title_where_the_instructor_gets_an_id():
    changed = reason("cell_missing", "length")
    assert str(changed) == "The cell length was missing. It was put back as released."
    assert changed.for_student(NAMES).startswith("Your cell for “Length” was missing.")
    assert changed.for_student({}).startswith("A cell that came with the lesson was missing.")


def test_every_reason_that_the_code_makes_has_words_for_its_fields():
    made = 0
    for path in PACKAGE.glob("[acdghlr]*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="reason"), args=[ast.Constant(value=code), *_]):
                    wording = WORDING[code]
                    given = {each.arg for each in node.keywords} | {"cell", "title", "exercise"}
                    for text in (wording.instructor, wording.student, wording.remedy, wording.desk):
                        assert fields_of(text).keys() <= given, (path, code)
                    made += 1
    assert made > 50


def test_no_message_that_the_desk_can_show_names_a_flag():
    """A flag stands only in what `either` gives the command line."""
    only_commands = {"wording.py", "clones.py", "commit_times.py", "next_term.py", "colab.py"}
    only_commands |= {"sphinx_site.py", "doubts.py"}  # arguments of programs
    found = []
    for package in ("actions", "common", "course", "desk", "grading", "handouts", "lms", "reports"):
        for path in (PACKAGE / package).rglob("*.py"):
            tree = ast.parse(path.read_text("utf-8"))
            left_out = [
                n.value
                for n in ast.walk(tree)
                if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant)
            ]
            for node in ast.walk(tree):
                if isinstance(node, ast.keyword) and node.arg == "command":
                    left_out += ast.walk(node)
            for node in ast.walk(tree):
                is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
                if is_text and node not in left_out and path.name not in only_commands:
                    found += re.findall(r"(?<![\w-])--[a-z][a-z-]+", node.value)
    assert sorted(found) == [
        "--commit-times",
        "--instant-answers",
        "--scheduler",
    ]  # said only to who gave them
