"""A student takes a mended lesson, and loses nothing."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.exchange import ExchangeError

from autograde.hub.assignments.stubs import with_new_wording
from autograde.hub.assignments.update import TO_READ, merged, take


def cells(text):
    """`id=source`. An id that starts with a is an answer's, and with t a locked test's."""
    made = []
    for id, _, source in (each.partition("=") for each in text.split()):
        marks = {"grade_id": id, "solution": id[0] == "a", "locked": id[0] == "t"}
        made.append(
            new_code_cell(source, id=id, metadata={"nbgrader": marks} if id[0] in "at" else {})
        )
    return made


@pytest.mark.parametrize(
    ("old", "mine", "new", "expected"),
    [
        ("p=typo a=stub t=old", "p=typo a=mine t=old", "p=right a=stub2 t=new", "right mine new"),
        ("a=stub", "a=stub", "a=better", "better"),
        (
            "a=stub t=x",
            "n=first a=mine o=note t=x",
            "p=intro a=stub t=x",
            "first intro mine note x",
        ),
        ("p=plot", "p=tweaked", "p=plot q=more", "tweaked more"),
        ("p=plot", "p=tweaked", "p=mended", "mended tweaked"),
        ("a=stub t=x a2=stub", "a=mine t=x a2=stub", "p=gone", "mine gone"),
        ("a=stub a2=stub", "a=one a2=two", "a2=stub a=stub", "two one"),
        ("a=stub t=x", "a=mine t=forged", "a=stub t=x p=new", "mine x new"),
        (None, "p=typo a=mine o=note t=old", "p=right a=stub t=new", "right mine note new"),
    ],
)
def test_their_writing_stays_and_the_rest_is_new(old, mine, new, expected):
    result = merged(old and cells(old), cells(mine), cells(new), [])
    assert " ".join(cell.source for cell in result) == expected
    assert len({cell.id for cell in result}) == len(result)


@pytest.fixture
def folders(tmp_path):
    folders = released, own, *_ = [tmp_path / name for name in ("out", "own", "seen", "backup")]
    released.mkdir()
    nbformat.write(new_notebook(cells=cells("a=stub t=old")), released / "one.ipynb")
    (released / "data.csv").write_text("old")
    (released / "helper.py").write_text("given")
    assert not take(*folders)
    nbformat.write(new_notebook(cells=cells("a=mine t=old")), own / "one.ipynb")
    nbformat.write(new_notebook(cells=cells("a=stub t=new")), released / "one.ipynb")
    (released / "data.csv").write_text("new")
    return folders


def test_a_renamed_notebook_is_updated_where_it_is(folders):
    _, own, _, backup = folders
    before = (own / "one.ipynb").rename(own / "mine.ipynb").read_bytes()
    (own / "helper.py").write_text("edited")
    assert take(*folders) and not (own / "one.ipynb").exists()
    assert [c.source for c in nbformat.read(own / "mine.ipynb", 4).cells] == ["mine", "new"]
    assert [(own / name).read_text() for name in ("data.csv", "helper.py")] == ["new", "edited"]
    assert (backup / "mine.ipynb").read_bytes() == before


def test_a_damaged_notebook_stops_it_before_any_change(folders):
    own = folders[1]
    (own / "one.ipynb").write_text("{")
    with pytest.raises(ExchangeError, match="one.ipynb can't be read"):
        take(*folders)
    assert [(own / name).read_text() for name in ("one.ipynb", "data.csv")] == ["{", "old"]


def test_another_lessons_notebook_is_not_taken_for_a_renamed_copy(folders):
    own = folders[1]
    (own / "one.ipynb").unlink()
    nbformat.write(new_notebook(cells=cells("t=old a2=theirs t2=x")), own / "other.ipynb")
    before = (own / "other.ipynb").read_bytes()
    take(*folders)
    assert (own / "one.ipynb").exists() and (own / "other.ipynb").read_bytes() == before


def test_a_new_starting_text_that_cannot_be_merged_is_given_to_read(folders):
    released, own, _, backup = folders
    nbformat.write(new_notebook(cells=cells("a=other_stub t=old")), released / "one.ipynb")
    take(*folders)
    assert nbformat.read(own / "one.ipynb", 4).cells[0].source == "mine"
    assert "other_stub" in (backup / TO_READ).read_text()


STUB = '''def f(p):
    """Use nats.

    p is a list.
    """
    # Hint
    raise NotImplementedError'''
MINE = "import math\n" + STUB.replace("raise NotImplementedError", "return 1  # mine")


@pytest.mark.parametrize(
    ("old", "new", "merges"),
    [
        ("nats", "bits", True),
        ("a list.", "a list.\n    It may be empty.", True),
        ("    # Hint\n", "", True),
        ("def f", "# Read this first.\ndef f", True),
        ("f(p)", "f(p, base)", False),
    ],
)
def test_new_wording_reaches_an_answer_and_never_changes_its_code(old, new, merges):
    result = with_new_wording(MINE, STUB, STUB.replace(old, new))
    assert (result is not None) == merges
    if merges:
        assert sorted(result.splitlines()) == sorted(MINE.replace(old, new).splitlines())


@pytest.mark.parametrize("mine", [MINE.replace("Use nats.", "My words."), MINE + "\n(", "f = 1"])
def test_wording_is_not_merged_into_a_cell_that_has_lost_those_lines_or_is_not_python(mine):
    assert with_new_wording(mine, STUB, STUB.replace("nats", "bits")) is None
