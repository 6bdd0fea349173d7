"""A student takes a mended lesson, and loses nothing."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.exchange import ExchangeError

from autograde.hub.assignments.update import merged, take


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
    result = merged(old and cells(old), cells(mine), cells(new))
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
