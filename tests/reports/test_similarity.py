"""`textcat similar`. The students are simulated, and their answers model-written."""

import csv
import random
import re
from pathlib import Path

import pytest
from author_tools import fails, labelled, snapshot, solution, succeeds, write_master
from class_tools import LESSON, as_bytes, code, edit_master, hand_in, insert_after, prose, solved
from disguises import disguised
from lesson_tools import master
from lms_tools import saved
from nbformat.v4 import new_markdown_cell

from autograde.actions.enrolling import set_groups
from autograde.course.lessons.released_texts import remember_wording
from autograde.reports.similarity.comparison import compare
from autograde.reports.similarity.evidence import find_pairs
from autograde.reports.similarity.page import page_of
from autograde.reports.similarity.works import Given, Text, Work

ANSWERS = Path(__file__).parents[1] / "independent_answers"
LOOPS, ARRAYS = ((ANSWERS / LESSON / name).read_text("utf-8") for name in ("loops.py", "arrays.py"))
ESSAY = (
    "A column of serial numbers puts each applicant in a group of one, so nothing is uncertain "
    "and yet nothing has been learnt about whoever walks in tomorrow morning."
)


def notebook(*cells):
    cells = [code(each) if isinstance(each, str) else each for each in cells]
    return insert_after(master(LESSON).student_version(), "entropy-answer", *cells)


def hidden(source):
    return disguised(source, random.Random(1))


def listed(course, lesson=LESSON, earlier=()):
    return {(pair.work.id, pair.other.id) for pair in compare(course, lesson, earlier).pairs}


@pytest.fixture
def course(empty_course):
    hand_in(empty_course, "ann", notebook(LOOPS))
    hand_in(empty_course, "bob", notebook(ARRAYS))
    for blank in ("cy", "di"):
        hand_in(empty_course, blank, notebook())
    return empty_course


def test_an_honest_class_gives_an_empty_list_and_nothing_is_written(course):
    before = snapshot(course.root)
    assert "No pair stands out" in page_of(compare(course, "1"))
    assert snapshot(course.root) == before


@pytest.mark.parametrize("folder", sorted(ANSWERS.iterdir()), ids=lambda path: path.name)
def test_a_disguised_copy_is_listed_and_answers_written_apart_are_not(folder):
    cells = master(folder.name).cells
    given = Given(Text("", cell.blank, "code" if cell.is_code else "prose") for cell in cells)
    sources = {
        path.stem: path.read_text("utf-8").partition("\n")[2] for path in folder.glob("*.py")
    }
    sources["copy"] = hidden(sources["loops"])
    works = [
        Work(id, "student", given.own_passages([Text("", source, "code")]))
        for id, source in sorted(sources.items())
    ]
    answers = [Text("", cell.source, "code") for cell in cells if cell.role == "answer"]
    pairs = find_pairs([*works, Work("solutions", "solutions", given.own_passages(answers))])
    assert [(pair.work.id, pair.other.id) for pair in pairs] == [("copy", "loops")]


@pytest.mark.parametrize("copies", [1, 12])
def test_the_solutions_are_found_however_many_hand_them_in(course, copies):
    answers = [hidden(cell.source) for cell in master(LESSON).cells if cell.role == "answer"]
    for number in range(copies):
        hand_in(course, f"s{number}", notebook(*answers) if number % 2 == 0 else solved())
    pairs = compare(course, LESSON).pairs
    assert {(p.work.id, p.other.id) for p in pairs} == {
        (f"s{number}", "solutions") for number in range(copies)
    }
    assert max(match.others for match in pairs[0].matches) >= copies - 1


def test_a_notebook_that_most_of_the_class_has_is_still_found(course):
    for number in range(9):
        hand_in(course, f"s{number}", notebook(disguised(LOOPS, random.Random(number))))
    assert set().union(*listed(course)) == {"ann", *(f"s{number}" for number in range(9))}


def test_a_written_answer_is_enough_but_a_quoted_question_is_not(course):
    question = max((cell.blank for cell in master(LESSON).cells if not cell.is_code), key=len)
    for student, text in {"ann": ESSAY, "bob": ESSAY.replace("morning", "at nine")}.items():
        hand_in(course, student, notebook(LOOPS if student == "ann" else ARRAYS, prose(text)))
    for student in ("cy", "di"):
        hand_in(course, student, notebook(prose(f"> {question}")))
    assert listed(course) == {("ann", "bob")}


def test_an_earlier_release_is_no_match(course):
    edit_master(course, lambda notebook: notebook.cells.__setitem__(0, new_markdown_cell(ESSAY)))
    lesson = course.catalogue().find(LESSON)
    remember_wording(course, lesson, lesson.masters)  # as releasing it does
    for student in ("cy", "di"):
        hand_in(course, student, lesson.masters[0].student_version())
    edit_master(course, lambda notebook: notebook.cells.pop(0))
    assert listed(course) == set()


def test_a_shared_wrong_result_is_shown(course):
    wrong = LOOPS.replace("total = 0\n    for p in", "total = 0.125\n    for p in")
    for student in ("ann", "eve"):
        hand_in(course, student, solved(entropy=wrong))
    succeeds("grade", course.root, "--jobs", 1)
    [pair] = [pair for pair in compare(course, LESSON).pairs if pair.other.id == "eve"]
    assert "result" in {match.passage.kind for match in pair.matches}


def test_a_group_is_not_listed_against_itself(course):
    for student in ("eve", "flo"):
        hand_in(course, student, notebook(LOOPS))
    set_groups(course, LESSON, saved(course, "student,group\nann,red\neve,red\n"))
    assert listed(course) == {("ann", "flo"), ("eve", "flo")}


@pytest.mark.parametrize("place", [f"submitted/old/{LESSON}/a.ipynb", "old/a.ipynb", "old"])
def test_an_earlier_term_in_any_layout(course, tmp_path, place):
    (path := tmp_path / "autumn" / place).parent.mkdir(parents=True)
    path.write_bytes(as_bytes(notebook(hidden(ARRAYS))))
    assert listed(course, earlier=[tmp_path / "autumn"]) == {("bob", "autumn/old")}


def test_a_wrong_folder_or_ending_is_named(course, tmp_path):
    command = ("similar", course.root, "--lesson", LESSON)
    (tmp_path / "empty").mkdir()
    assert "holds no work" in fails(*command, "--earlier", tmp_path / "empty")
    assert "is not a folder" in fails(*command, "--earlier", tmp_path / "absent")
    assert "this term's work" in fails(*command, "--earlier", course.root)
    assert ".html or .csv" in fails(*command, "--output", tmp_path / "pairs.xlsx")


def test_an_ordinary_assignment_with_short_answers_and_code_that_does_not_parse(empty_course):
    cells = [labelled("answer", "a", solution("def square(x):", "return x * x"))]
    write_master(empty_course, "ps1", [*cells, labelled("test", "t", "assert square(2)", 1)])
    [ours] = empty_course.catalogue().find("ps1").masters
    answers = ["def square(x):\n    return x * x", "def square(n): return n ** 2"] * 15
    answers += [f"{source}\nprint 'done'" for source in (LOOPS, hidden(LOOPS))]
    for number, answer in enumerate(answers):
        (work := ours.student_version())["cells"][0]["source"] = answer
        hand_in(empty_course, f"s{number}", work, "ps1")
    assert listed(empty_course, "ps1") == {("s30", "s31")}


def test_the_page_and_the_sheet_keep_text_as_text_and_name_what_was_not_read(course, tmp_path):
    hand_in(course, "=eve", {"work.py": f"{hidden(LOOPS)}\n# <script>alert(1)</script>".encode()})
    hand_in(course, "flo", b'{"cells": [')
    said = succeeds("similar", course.root, "--lesson", LESSON)
    assert "Not compared: flo: 01_entropy.ipynb is cut short" in said
    page = (course.root / f"similar-{LESSON}.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "cheat" not in page
    assert re.search(r"<mark>[^<]*total \+= p \* math.log", page) and "nobody else" in page
    succeeds("similar", course.root, "--lesson", LESSON, "--output", sheet := tmp_path / "a.csv")
    rows = csv.DictReader(sheet.read_text("utf-8").splitlines())
    assert [(r["student_id"], r["resembles"]) for r in rows] == [("'=eve", "ann"), ("ann", "'=eve")]
