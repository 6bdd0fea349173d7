"""Questions that count, and a project that is marked on the instructor's own texts."""

import json
import shutil
import zipfile

import pytest
from author_tools import editing, fails, labelled, succeeds, write_master
from class_tools import LESSON, cell, configured, hand_in, solved
from nbformat.v4 import new_code_cell

from autograde.authoring import samples
from autograde.authoring.compile import reference_namespace
from autograde.authoring.form_only import shipped_forms
from autograde.common.errors import CourseError
from autograde.course.lessons.build import checks_file
from autograde.course.lessons.catalogue import SOLUTIONS
from textcat_utils import check, progress
from textcat_utils.checking import stored
from textcat_utils.checking.spec import Spec
from textcat_utils.checking.verdict import judge_namespace

COUNT = "c.TextcatCourse.questions_count = True"
INSTANT = "c.TextcatCourse.questions_count = False"
PROJECT = "09_reuters_project"
MODULE = """
from autograde.authoring import Question
question = Question("guess", "Guess", answers={{"size": {size}, "side": "{side}"}})
question.wrong("other-side", "Look again.", side="{other}")
"""
ANSWER = """size = ...  # a number
side = ...  # "left" or "right"
### BEGIN SOLUTION
size, side = {size}, "{side}"
### END SOLUTION"""


def what_students_get(course, kit, **answer):
    course.exercises.mkdir(exist_ok=True)
    (course.exercises / "quiz.py").write_text(MODULE.format(**answer))
    cells = [
        labelled("locked", "setup", "from textcat_utils import check"),
        labelled("answer", "guess-answer", ANSWER.format(**answer)),
        labelled("test", "guess-test", 'check("guess")', 2),
        new_code_cell("size"),
    ]
    for number, each in enumerate(cells):
        each.id = f"cell-{number}"
    write_master(course, "quiz", cells)
    succeeds("kit", kit, "--course", course.root, "--lesson", "quiz")
    homes = {"kit": kit, "release": course.path("release", ".", "quiz")}
    return {
        f"{name}/{path.relative_to(home)}": path.read_bytes()
        for name, home in homes.items()
        for path in home.rglob("*")
        if path.is_file()
    }


def said(capsys, line, **namespace):
    exec(line, {"check": check, "progress": progress, **namespace})
    return capsys.readouterr()


@pytest.fixture(autouse=True)
def no_lesson(monkeypatch):
    monkeypatch.setattr(stored, "current_lesson", None)
    monkeypatch.setattr("IPython.get_ipython", lambda: None)


def test_students_get_the_same_whichever_answer_is_right(
    empty_course, tmp_path, monkeypatch, capsys
):
    kit, first = tmp_path / "kit", {"size": 3, "side": "left", "other": "right"}
    got = what_students_get(empty_course, kit, **first)
    practice = what_students_get(configured(empty_course, INSTANT), kit, **first)
    course = configured(empty_course, COUNT)
    # The kit still has a lesson that confirms guesses, so it can't be handed out.
    assert "quiz.checks.json, which holds what confirms" in fails(
        "kit", kit, "--course", course.root, "--lesson", 1
    )
    assert b"Look again" in practice["release/quiz.checks.json"]
    assert got == what_students_get(course, kit, size=0.25, side="right", other="left")
    specs = [json.loads(data) for name, data in got.items() if "/_checks/" in name]
    questions = [spec for spec in specs if spec["concealed"]]
    assert len(questions) == len(shipped_forms()) > 0
    assert not any(q["mistakes"] or any(c["expected"] for c in q["cases"]) for q in questions)

    # Validate runs `check` on those files, and fails a cell that writes to stderr.
    monkeypatch.chdir(kit / "notebooks" / "quiz")
    guesses = [{"size": 0.25, "side": "right"}, {"size": 3, "side": " Left"}]
    for line in ('check("guess")', 'progress("quiz")'):
        [(out, _)] = {said(capsys, line, **guess) for guess in guesses}
        assert "answered" in out
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    [(out, err)] = {said(capsys, 'check("guess")', **guess) for guess in guesses}
    assert "in the right form" in out and not err
    faults = said(capsys, 'check("guess")', size="3", side="lft").err
    assert "`size` should be a number" in faults and '`"left"` or `"right"`' in faults
    assert "not attempted" in said(capsys, 'check("guess")', size=..., side=...).err


def test_a_counting_question_is_marked_and_explained_in_the_feedback(empty_course):
    course = configured(empty_course, COUNT)
    guess = 'bits_for_eight_topics = 5\nmore_uncertain_desk = "a"'
    hand_in(course, "ann", solved(entropy_intuition=guess))
    succeeds("grade", course.root, "--jobs", 1)
    succeeds("report", course.root)
    page = (course.path("feedback", "ann", LESSON) / f"{LESSON}.html").read_text("utf-8")
    assert "More classes need not mean" in page and "can halve a set" in page
    assert "Not right: <code>bits_for_eight_topics</code>" in page


def test_a_question_with_no_marks_is_confirmed_at_once(empty_course):
    with editing(empty_course.master_path(LESSON)) as master:
        cell(master, "entropy_intuition-test").metadata.nbgrader.points = 0
    checks = checks_file(empty_course.catalogue().find(LESSON), questions_count=True)
    spec = json.loads(checks.popitem()[1])["exercises"]["entropy_intuition"]
    assert not Spec.from_json(spec).form_only


@pytest.mark.parametrize("instant", [False, True])
def test_a_kit_confirms_guesses_only_on_request_also_on_colab(tmp_path, instant):
    options = ["--instant-answers"] if instant else []
    succeeds("kit", tmp_path, "--lesson", 1, "--colab", "http://127.0.0.1:1", *options)
    name = "textcat_utils/_checks/entropy_intuition.json"
    with zipfile.ZipFile(tmp_path / "colab" / "textcat_utils.zip") as archive:
        for content in (archive.read(name), (tmp_path / name).read_bytes()):
            assert Spec.from_json(json.loads(content)).form_only != instant


def test_a_hub_can_release_a_question_for_practice(empty_course, tmp_path, monkeypatch):
    lesson = empty_course.catalogue().find(LESSON)
    usual = checks_file(lesson)
    shutil.copytree(stored.SHIPPED, installed := tmp_path / "textcat_utils" / "_checks")
    for name, content in shipped_forms().items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(stored, "SHIPPED", installed)
    assert stored.shipped_spec("entropy_intuition").form_only
    [(name, content)] = checks_file(lesson).items()
    ours, theirs = (json.loads(each)["exercises"] for each in (content, usual[name]))
    assert ours["entropy_intuition"] == theirs["entropy_intuition"]


def with_texts(course, place, rows):
    shutil.copytree(SOLUTIONS / PROJECT, course.path("source", ".", PROJECT), dirs_exist_ok=True)
    (path := course.root / place).parent.mkdir(exist_ok=True)
    rows.to_csv(path, index=False)
    return configured(course, f"c.TextcatCourse.marking_texts = {{'9': {place!r}}}")


def project_spec(course):
    lesson = course.catalogue().find(PROJECT)
    lesson.exercises = {"topic_pipeline": lesson.exercises["topic_pipeline"]}  # the rest are slow
    return lesson, lesson.specs(course.secret)["topic_pipeline"]


def test_the_project_is_marked_on_texts_that_only_hidden_cases_hold(empty_course):
    stories = samples.reuters().explode("topics").rename(columns={"topics": "label"})
    own = stories[stories["label"].isin(["coffee", "gold", "sugar", "gnp"])]
    own = own.assign(text="Private: " + own["text"])
    course = with_texts(empty_course, "private/texts.csv", own)
    lesson, spec = project_spec(course)
    assert [case.hidden for case in spec.cases] == [
        "Private: " in json.dumps(case.arguments) for case in spec.cases
    ]
    assert b"Private: " not in checks_file(lesson := course.catalogue().find(PROJECT)).popitem()[1]

    known = dict(zip(samples.reuters("test")["text"], samples.reuters("test")["topics"]))

    def looks_up(texts, topic_lists, new):
        taught = {topic for topics in topic_lists for topic in topics}
        return [list(taught.intersection(known.get(text, taught))) for text in new]

    right = reference_namespace(lesson.exercises["topic_pipeline"])
    assert judge_namespace(spec, right).share == 1
    assert judge_namespace(spec, {"topic_pipeline": looks_up}).share == pytest.approx(1 / 6)
    before = lesson.marking_version
    own[1:].to_csv(course.root / "private/texts.csv", index=False)
    assert course.catalogue().find(PROJECT).marking_version != before


@pytest.mark.parametrize(
    "place, label, fault",
    [
        (f"source/{PROJECT}/texts.csv", "label", "Students or their code might read"),
        ("../texts.csv", "label", "Students or their code might read"),
        ("texts.csv", "topic", "the columns text and label"),
        ("texts.csv", "label", "marks would be luck"),
    ],
)
def test_texts_that_will_not_do_are_refused(empty_course, place, label, fault):
    reviews = samples.polarity().sample(600, random_state=0).rename(columns={"label": label})
    with pytest.raises(CourseError, match=fault):
        project_spec(with_texts(empty_course, place, reviews))
