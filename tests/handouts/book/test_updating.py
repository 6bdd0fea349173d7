"""A second build does only what changed, and loses nothing."""

import shutil
import signal
import subprocess
import time

import psutil
import pytest
from author_tools import fails, snapshot, succeeds, swap, write_master
from book_tools import all_text, dead_links, page_of
from leak_tools import RIVERS, SOLUTION, write_rivers
from nbformat.v4 import new_code_cell, new_markdown_cell

LAKES = "lakes"


@pytest.fixture
def course(empty_course):
    write_rivers(empty_course)
    cells = [
        new_markdown_cell("# Lakes\n\nAfter [rivers](../rivers/rivers.ipynb)."),
        new_code_cell("print(open('depth.txt').read(), 'metres')"),
    ]
    write_master(empty_course, LAKES, cells)
    (empty_course.path("source", ".", LAKES) / "depth.txt").write_text("12")
    return empty_course


def command(course, book, lessons=(RIVERS, LAKES)):
    return ["book", book, "--course", course.root, *(f"--lesson={id}" for id in lessons)]


@pytest.mark.slow
def test_only_a_lesson_whose_code_or_data_changed_is_run_again(course, tmp_path):
    book = tmp_path / "book"
    assert "had to run 2" in succeeds(*command(course, book), "--title", "Water")
    before = snapshot(book / "lessons")
    assert "had to run 0" in succeeds(*command(course, book))
    assert snapshot(book / "lessons") == before

    swap(course.master_path(RIVERS), "Work out", "Calculate")
    (course.path("source", ".", LAKES) / "depth.txt").write_text("34")
    assert "had to run 1" in succeeds(*command(course, book))
    assert "Calculate" in page_of(book, RIVERS).text and "34 metres" in page_of(book, LAKES).text
    assert "<title>Water" in (book / "index.html").read_text("utf-8")


@pytest.mark.slow
def test_it_drops_a_lesson_that_is_not_chosen_and_keeps_a_persons_files(course, tmp_path):
    book = tmp_path / "book"
    succeeds(*command(course, book))
    (book / "CNAME").write_text("water.example")
    (book / "_static" / "book.css").write_text("/* mine */")
    said = succeeds(*command(course, book, [LAKES]))
    assert "No longer in the book: rivers." in said and "Kept your edited _static/book.css" in said
    assert "discharg" not in all_text(book) and dead_links(book) == []
    assert (book / "CNAME").exists() and (book / "_static" / "book.css").read_text() == "/* mine */"

    (book / "notes.txt").write_text(SOLUTION)
    assert "notes.txt, which holds" in fails(*command(course, book))
    assert "is a book" in fails("export", course.root, "--to=csv", "--output", book / "marks.csv")


@pytest.mark.slow
def test_if_every_lesson_fails_the_book_stays_as_it_was(course, tmp_path):
    book = tmp_path / "book"
    succeeds(*command(course, book, [LAKES]))
    before = snapshot(book)
    swap(course.master_path(LAKES), "depth.txt", "missing.txt")
    assert "FileNotFoundError" in fails(*command(course, book, [LAKES]))
    assert snapshot(book) == before


def test_a_wrong_place_or_address_is_refused_before_anything_is_run(course, tmp_path):
    theirs = shutil.copytree(course.path("source", ".", LAKES), tmp_path / "theirs")
    assert "is not a book" in fails(*command(course, theirs))
    assert "is not a book" in fails(*command(course, course.root))
    assert "Students get" in fails(*command(course, course.root / "source" / "site"))
    assert "--colab takes" in fails(*command(course, tmp_path / "book"), "--colab", "my drive")
    assert not (tmp_path / "book").exists() and not (course.cache / "book").exists()


@pytest.mark.slow
def test_ctrl_c_stops_a_lesson_that_would_never_end(course, tmp_path):
    started = tmp_path / "started"
    forever = f"open({str(started)!r}, 'w').close()\nimport time\nwhile True: time.sleep(1)"
    write_master(course, LAKES, [new_code_cell(forever)])
    with subprocess.Popen(["textcat", *command(course, tmp_path / "book", [LAKES])]) as build:
        while not started.exists():
            assert build.poll() is None
            time.sleep(0.1)
        children = psutil.Process(build.pid).children()
        build.send_signal(signal.SIGINT)
        assert build.wait(timeout=120) != 0
    assert psutil.wait_procs(children, timeout=60)[1] == [] and not (tmp_path / "book").exists()
