"""What a student is told as they work through a lesson, in a real kernel with only the kit."""

import contextlib
import re

import nbformat
import pytest
from author_tools import succeeds
from kernel_tools import Student
from lesson_tools import master

from textcat_utils.kernel.our_results import SUMMARY

LESSON = "01_entropy"
ANSWERS = {id: cell.source for id, cell in master(LESSON).by_exercise("answer").items()}
BLANKS = {id: cell.blank for id, cell in master(LESSON).by_exercise("answer").items()}
ENDLESS = "def entropy(p):\n    while True: open('{}', 'w').close()"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory, student_python):
    path = tmp_path_factory.mktemp("lesson") / f"{LESSON}.ipynb"
    with contextlib.closing(Student(student_python, path, master(LESSON).student_version())) as it:
        it.after_restart = [it.run(id) for id in ("entropy-test", "load_loans()", "progress")]
        yield it


@pytest.fixture
def student(kernel):
    """They have loaded the loans, and answered the first two exercises."""
    kernel.notebook = master(LESSON).student_version()
    kernel.save()
    kernel.type(
        "for _n in set(globals()) - set(get_ipython().user_ns_hidden): globals().pop(_n, 0)\n"
        "__import__('textcat_utils').kernel.cell_history.history._failures.clear()"
    )
    for text in ("setup-01", "load_loans()", "attributes = "):
        assert not kernel.run(text).failed
    for id in ("class_distribution", "entropy"):
        answer(kernel, id)
    return kernel


def answer(student, id, source=None):
    return student.run(f"{id}-answer", source or ANSWERS[id])


def test_after_a_restart_any_cell_says_what_to_run(kernel):
    for ran in kernel.after_restart:
        assert len(ran.lines) == 2 and "Run All Above" in ran.lines[1]


def test_a_cell_run_too_soon_names_the_cell_that_it_needs(student):
    ran = student.run("vectorizer = ")
    assert ran.failed and ran.lines == [
        "NameError: name 'stories' is not defined",
        '`stories` comes from the cell that begins `stories = load_reuters("train")`. '
        "Run it first.",
    ]


def test_an_answer_that_is_written_and_not_run_is_not_called_unattempted(student):
    student.cell("word_gain-answer")["source"] = ANSWERS["word_gain"]
    student.save()
    assert "`word_gain` has not been run yet" in student.run("word_gain-test").text


@pytest.mark.parametrize("source", ["entropi([1])", "1 / 0", "def f(:", "int('x')"])
def test_a_students_own_error_keeps_its_traceback(student, source):
    ran = student.type(source)
    assert ran.failed and "Cell In[" in ran.text and source in ran.text


@pytest.mark.parametrize("cell", ["entropy-test", "figures.class_mix(", "progress"])
def test_an_interrupt_names_the_students_line(student, cell):
    flag = f"{len(cell)}.running"
    answer(student, "entropy", ENDLESS.format(flag))
    ran = student.run(cell, interrupt_when=flag)
    assert ran.failed and len([line for line in ran.lines if SUMMARY not in line]) == 2
    assert "interrupted this cell in `entropy`, at line 2: while True" in ran.text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def entropy(p): return p.sum()", "This happened in `entropy`, at line 1"),
        ("def entropy(p): return {}", "The figure can't be drawn"),
    ],
)
def test_a_figure_shows_none_of_its_own_code(student, source, words):
    answer(student, "entropy", source)
    ran = student.run("figures.class_mix(")
    assert ran.failed and ran.lines[2:] == [f"[{SUMMARY}]"] and words in ran.text


@pytest.mark.parametrize(
    ("assignment", "use", "remedy"),
    [
        ("check = True", 'check("entropy")', "the cell that imports it"),
        ("def check(a, b): pass", 'check("entropy")', "the cell that imports it"),
        ("hint = 'logs'", 'hint("entropy")', "the cell that imports it"),
        ("np = 3", "np.log(2)", "the cell that imports it"),
        ("sum = 0", "sum([1])", "`from builtins import sum`"),
        ("for len in [1]: pass", "sorted(['a'], key=len)", "`from builtins import len`"),
    ],
)
def test_a_name_that_was_in_use_is_pointed_out_then_and_later(student, assignment, use, remedy):
    assert remedy in student.type(assignment).text
    ran = student.type(use)
    assert ran.failed and len(ran.lines) == 2 and remedy in ran.lines[1]


def test_check_blames_a_hidden_builtin_until_it_is_back(student):
    answer(student, "entropy", "def entropy(p): return sum(-x * np.log2(x) for x in p if x)")
    student.type("sum = 0")
    said = student.run("entropy-test").text
    assert said.startswith("○")
    [remedy] = re.findall("`(from .*?)`", said)
    for _ in range(2):  # it stays in the notebook, so the next Run All runs it again
        assert not student.type(remedy).failed
    assert ": right." in student.run("entropy-test").text


@pytest.mark.parametrize("broken", ["def entropy(p)\n    pass", "de entropy(p):\n    pass"])
def test_check_does_not_pass_the_version_before_a_syntax_error(student, broken):
    answer(student, "expected_entropy")
    answer(student, "entropy", broken)
    assert "has a syntax error" in student.run("entropy-test").text
    assert "uses `entropy`, which is left over" in student.run("expected_entropy-test").text
    assert "1 of 9 exercises right" in student.run("progress").text
    answer(student, "entropy")
    assert ": right." in student.run("expected_entropy-test").text


def test_only_the_names_that_a_failed_cell_did_not_reach_are_old(student):
    student.type("a = 1; b = 2; c = 3")
    student.type("a = 1\nc = c / 0\nb = 5")
    assert student.type("a + c").text == "4"
    assert "`b` is left over" in student.type("b").text


def test_a_scratch_cell_that_is_put_to_another_use_leaves_no_note(student):
    student.type("x = 1", "scratch")
    student.type("print(", "scratch")
    student.type("print()", "scratch")
    assert student.type("x").text == "1"


def test_defining_an_answer_anew_is_no_clash_of_names(student):
    said = student.type('def entropy(p): return 1\ncheck("entropy")').text
    assert "not right yet" in said and "has replaced" not in said


def test_check_notices_a_saved_change_that_was_not_run(student):
    cell = student.cell("entropy-answer")
    cell["source"] += "\n# a comment"
    student.save()
    assert ": right." in student.run("entropy-test").text
    cell["source"] = "def entropy(p): return 0"
    student.save()
    assert "changed `entropy` since you ran" in student.run("entropy-test").text
    student.type(ANSWERS["entropy"], cell["id"])  # newer than the saved notebook
    assert ": right." in student.run("entropy-test").text


def test_waiting_ends_when_the_answer_is_written(student):
    student.run("information_gain-answer")
    for ran in (student.run("gains = "), student.type("gains")):
        assert not ran.failed and "Waiting for your answer to `information_gain`" in ran.text
    assert "Your answer is in" in answer(student, "information_gain").text  # on the earlier cells
    ran = student.type("gains")
    assert "Waiting" not in ran.text and "Go back to that cell" in ran.text


def test_a_raise_line_left_below_an_answer_is_named(student):
    assert "Waiting" in student.run("entropy_intuition-answer").text
    filled = BLANKS["entropy_intuition"].replace("...", "3")
    assert "still has its `raise" in answer(student, "entropy_intuition", filled).text
    answer(student, "entropy", BLANKS["entropy"].replace("# YOUR CODE HERE", "bits = 1"))
    for ran in (student.type("entropy([1])"), student.run("entropy-test")):
        assert "still reaches its `raise" in ran.text


def test_check_says_when_it_hid_a_print(student):
    answer(student, "entropy", "def entropy(p):\n    print(p)\n    return 1")
    assert student.run("entropy-test").text.count("hides what your code prints") == 1
    assert "hides" not in student.run("class_distribution-test").text


def test_a_deleted_answer_is_noticed_and_given_again(student):
    student.delete("word_gain-answer")
    [call] = re.findall(r"`(from textcat_utils .*?)`", student.run("word_gain-test").text)
    [given] = student.type(call).payload
    assert (given["text"], given["replace"]) == (BLANKS["word_gain"], True)
    for more in ("keep = 1", "import math", "# my notes"):
        assert not student.type(f"{more}\n{call}").payload[0]["replace"]


def test_a_cleared_answer_is_shown_as_it_was_last_run(student):
    student.run("entropy-answer", "")
    said = student.run("entropy-test").text
    assert said.startswith("○") and "Undo" not in said
    assert all(line.strip() in said for line in ANSWERS["entropy"].splitlines())


def test_an_answer_turned_to_markdown_is_to_be_turned_back(student):
    student.cell("entropy-answer")["cell_type"] = "markdown"
    student.save()
    said = student.run("entropy-test").text
    assert "is not a code cell now" in said and "Undo" not in said


@pytest.mark.parametrize("is_saved", [True, False])
def test_an_answer_that_calls_an_unrun_one_is_told_which_cell_to_run(student, is_saved):
    student.cell("expected_entropy-answer")["source"] = ANSWERS["expected_entropy"]
    student.save()
    if is_saved:
        answer(student, "information_gain")
    else:
        student.type(ANSWERS["information_gain"], "a-new-cell")
    said = student.run("information_gain-test").text
    assert said.startswith("○") and "It begins `def expected_entropy(values, labels):`" in said
    student.run("expected_entropy-answer")
    assert ": right." in student.run("information_gain-test").text


def test_a_right_answer_is_not_called_wrong_for_an_earlier_one(student):
    answer(student, "entropy", "def entropy(p): return 1")
    assert not answer(student, "expected_entropy").failed
    said = student.run("expected_entropy-test").text
    assert said.startswith("○") and 'Start with `check("entropy")`' in said


@pytest.mark.parametrize("saves", [True, False])
def test_a_deleted_scratch_cell_is_blamed_no_more(student, saves):
    student.add("scratch", "entropy = (", above="entropy-test")
    student.run("scratch")
    assert "has a syntax error" in student.run("entropy-test").text
    if saves:
        student.delete("scratch")
    student.deleted = [] if saves else ["scratch"]
    assert ": right." in student.run("entropy-test").text


def test_an_answer_below_its_check_counts(student):
    student.run("entropy-answer", BLANKS["entropy"])
    student.add("below", ANSWERS["entropy"], above="expected_entropy-answer")
    assert "begins `def entropy(probabilities):`" in student.run("entropy-test").text
    student.run("below")
    assert ": right." in student.run("entropy-test").text


def test_a_failed_load_leaves_no_corpus_in_use(student):
    student.path.with_name("a.csv").write_text("text,label\nhi,ham\n")
    student.path.with_name("b.xlsx").write_text("")
    load = "from textcat_utils import load_corpus\ncorpus = load_corpus('{}').drop_duplicates()"
    student.type(load.format("a.csv") + "\n")
    student.type("part = corpus[:1]")
    [sentence] = student.type(load.format("b.xlsx")).lines
    assert sentence.startswith("ValueError: b.xlsx is a workbook")
    assert student.type("corpus").failed
    assert "`part` uses `corpus`" in student.type("len(part)").text


def listed(student):
    lines = student.run("progress").lines
    return lines[0], dict(re.findall(r"^  . (.+?): +(.+)$", "\n".join(lines), re.MULTILINE))


def test_the_last_cell_lists_what_is_left(student):
    answer(student, "entropy", "def entropy(p): return 1")
    student.run("word_gain-answer")
    student.cell("gain-of-an-artefact")["source"] = "Its absence is evidence."
    student.save()
    headline, rows = listed(student)
    assert headline == "○ Not finished yet: 1 of 9 exercises right, for 2 of 22 marks."
    assert len(rows) == 11
    assert rows["The class distribution"] == "right (2 marks)"
    assert rows["Entropy in bits"].startswith("wrong")
    assert rows["The gain of a word, from counts"] == rows["Information gain"] == "not attempted"
    assert (rows["Written answer 1"], rows["Written answer 2"]) == ("still blank", "written")


def test_the_last_cell_says_finished_only_when_it_can_tell(student):
    student.notebook = master(LESSON).solved_version()
    student.save()
    for id in ANSWERS:
        student.run(f"{id}-answer")
    assert listed(student)[0] == "✓ Finished: 9 of 9 exercises right, for 22 of 22 marks."
    student.path.unlink()
    headline, rows = listed(student)
    assert "Finished" not in headline and rows["Written answer 1"].startswith("can't tell")


def finish(student):
    student.notebook = master(LESSON).solved_version()
    student.save()
    for id in ANSWERS:
        student.run(f"{id}-answer")


USES = "def entropy(p): return -sum(q * {} for q in p if q)"


@pytest.mark.parametrize(
    ("needed", "logarithm"),
    [
        ("import math", "math.log2(q)"),
        ("from math import *", "log2(q)"),
        ("BASE = 2", "np.log(q) / np.log(BASE)"),
        ("def lg(x): return np.log2(x)", "lg(q)"),
    ],
)
def test_finished_is_not_said_once_a_needed_line_is_deleted(student, needed, logarithm):
    finish(student)
    answer(student, "entropy", f"{needed}\n{USES.format(logarithm)}")
    assert "Finished" in listed(student)[0]
    answer(student, "entropy", USES.format(logarithm))
    headline, rows = listed(student)
    assert "Not finished" in headline and rows["Entropy in bits"].startswith("not checked")
    assert "the grader will not have it" in student.run("entropy-test").text


def test_finished_is_said_only_of_the_saved_notebook(student):
    finish(student)
    student.cell("entropy-answer")["source"] = BLANKS["entropy"]
    student.save()
    student.type(ANSWERS["entropy"], "entropy-answer")
    headline, rows = listed(student)
    assert "Not finished" in headline and rows["Entropy in bits"] == "not saved yet"
    assert ": right." in student.run("entropy-test").text


def test_a_helper_that_a_later_answer_defines_anew_stops_no_finish(student):
    finish(student)
    answer(student, "entropy", f"def lg(x): return np.log2(x)\n{USES.format('lg(q)')}")
    student.run("entropy-test")
    answer(student, "word_gain", f"def lg(x): return np.log2(float(x))\n{ANSWERS['word_gain']}")
    for id in ("expected_entropy", "information_gain", "best_attribute", "gain_ratio"):
        student.run("entropy-answer")
        student.run(f"{id}-test")
    student.run("word_gain-answer")
    assert "Finished" in listed(student)[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{blank}\nTODO", "still says YOUR ANSWER HERE"),
        ("{blank}\n\nask about this on Monday", "still says YOUR ANSWER HERE"),
        ("**TODO**: later", "still blank"),
        ("...", "still blank"),
        ("To do this, count the errors.", "written"),
        ("42", "written"),
    ],
)
def test_what_counts_as_a_written_answer(student, text, words):
    cell = student.cell("gain-of-an-artefact")
    cell["source"] = text.format(blank=cell["source"])
    student.save()
    assert listed(student)[1]["Written answer 2"].startswith(words)


def test_a_note_below_an_untouched_placeholder_is_no_answer(student):
    cells = student.notebook["cells"]
    note = {"cell_type": "markdown", "id": "note", "metadata": {}, "source": "TODO"}
    cells.insert(cells.index(student.cell("gain-of-an-artefact")) + 1, note)
    student.save()
    assert listed(student)[1]["Written answer 2"] == "still blank"


def test_an_instructors_own_lesson_has_all_this_too(tmp_path, student_python):
    succeeds("init", tmp_path, "--lesson", "none")
    succeeds("new", tmp_path, "rivers")
    succeeds("build", tmp_path)
    path = tmp_path / "release" / "rivers" / "rivers.ipynb"
    with contextlib.closing(Student(student_python, path, nbformat.read(path, 4))) as student:
        student.run("setup")
        blank = student.cell("words-answer")["source"]
        answer(student, "words", "def words(text): return text.lower().split()")
        headline, rows = listed(student)
        assert student.type('blank_cell("words")').payload[0]["text"] == blank
        assert student.cell("length")["source"] == "YOUR ANSWER HERE (Written answer)"
    assert "for 2 of 5 marks" in headline and rows["Written answer"] == "still blank"
