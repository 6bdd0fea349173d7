"""A paused, crowded or weaker machine costs no student a mark."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from class_tools import FULL, configured, hand_in, marks_of, solved
from grading_cases import NATURAL_LOG, WITHOUT_ENTROPY, entropy_doing, once, with_scratch
from quiz_tools import put_in, quiz_work, standing

from autograde.actions.grade import grade_course
from autograde.grading.doubts import newer_python_needed
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.child import Child
from autograde.grading.sandbox.launch import make_launcher
from autograde.grading.sandbox.plain import PlainLauncher
from autograde.grading.sandbox.usage import limit_passed
from autograde.handouts.kit import kit_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and confinement")
WORK = "end = time.process_time() + {}\nwhile time.process_time() < end: pass"


def scores(course):
    return {id: (mark.status, mark.autograded[0]) for id, mark in marks_of(course).items()}


@pytest.mark.slow
def test_pausing_the_grader_costs_nothing(empty_course):
    limits = "c.TextcatLimits.cell_seconds = c.TextcatLimits.case_seconds = 1.5"
    course = configured(empty_course, limits, "c.TextcatLimits.submission_seconds = 3")
    for number in range(6):
        hand_in(course, f"s{number}", entropy_doing(once(WORK.format(0.5))))
    with subprocess.Popen(["textcat", "grade", course.root, "--jobs", "1"]) as grader:
        while grader.poll() is None and not (course.root / "autograded").exists():
            time.sleep(0.01)
        for wait in (0.2, 0.4, 0.3):
            time.sleep(wait)
            assert grader.poll() is None
            grader.send_signal(signal.SIGSTOP)
            time.sleep(3.5)
            grader.send_signal(signal.SIGCONT)
    assert set(scores(course).values()) == {("graded", FULL)}


@contextlib.contextmanager
def crowded(times):
    """This process and all that it starts share one core with so many others."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    crowd = [
        subprocess.Popen([sys.executable, "-c", "while 1: pass"], start_new_session=True)
        for _ in range(times)
    ]
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        for each in crowd:
            each.kill()
            each.wait()


@pytest.mark.slow
def test_a_crowded_machine_gives_the_marks_of_an_idle_one(empty_course, monkeypatch):
    course = configured(empty_course, "c.TextcatLimits.case_seconds = 1")
    hand_in(course, "slow", entropy_doing(once(WORK.format(0.6))))
    hand_in(course, "endless", solved(gain_ratio="def gain_ratio(v, y):\n    while True: pass"))
    hand_in(course, "wrong", solved(entropy=NATURAL_LOG))
    with contextlib.closing(make_launcher(course.limits)) as launcher:
        monkeypatch.setattr("autograde.grading.worker.launcher_for", lambda settings: launcher)
        grade_course(course)
        idle = scores(course)
        with crowded(4):
            os.sched_setaffinity(launcher._greeting["pid"], os.sched_getaffinity(0))
            grade_course(course, force=True)
    assert scores(course) == idle
    assert [score for _, score in idle.values()] == [WITHOUT_ENTROPY, FULL, WITHOUT_ENTROPY]


def test_a_full_disk_is_a_review_that_is_tried_again(empty_course):
    hand_in(empty_course, "s1", with_scratch("raise OSError(28, 'No space left on device')"))
    grade_course(empty_course)
    assert marks_of(empty_course)["s1"].reasons[0].code == "disk_full"
    assert grade_course(empty_course).graded == 1


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="these are the grader's own syntax")
@pytest.mark.parametrize(
    ("source", "version"),
    [
        ('%time 1\nf"{d["a"]}"', "3.12"),
        ("def first[T](items: list[T]) -> T: ...", "3.12"),
        ("f'{\"\\n\".join(x)}'", "3.12"),
        ("try: pass\nexcept KeyError, OSError: pass", "3.14"),
        ('f"{d["a"]}"\ndef f(:', ""),
        ("def entropy(p)\n    return 1", ""),
        ("print 'hello'", ""),
        ("(" * 5000, ""),
    ],
    ids=lambda value: value[:20],
)
def test_newer_syntax_is_told_from_a_slip(source, version):
    assert newer_python_needed(source) == version


def test_the_kit_asks_for_the_graders_python():
    wanted = f"- python={sys.version_info.major}.{sys.version_info.minor}\n"
    assert wanted.encode() in kit_files()["environment.yml"]


def refuse(process):
    raise psutil.AccessDenied()


def test_the_memory_limit_holds_where_the_exact_reading_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(psutil.Process, "memory_full_info", refuse)
    child = Child(None, None, tmp_path, lambda: [psutil.Process()], None)
    assert limit_passed(child, TextcatLimits(memory_mb=10)).limit == "memory_mb"


def test_a_memory_limit_that_cannot_hold_is_owned_up_to(monkeypatch):
    monkeypatch.setattr(psutil.Process, "memory_info", refuse)
    launcher = PlainLauncher(TextcatLimits())
    launcher.start().kill()
    assert "it had no limit" in launcher.unconfined


@pytest.mark.parametrize(
    "answer",
    ["x = int(open('/home/me/{}/x.txt').read())", "import {0}\nx = {0}.x", "from {} import x"],
)
def test_a_word_in_a_path_or_a_name_decides_nothing(quiz, answer):
    for name in ("data", "autograder_tools", "my_autograde"):
        put_in(quiz, name, quiz_work(quiz, answer.format(name)))
    grade_course(quiz)
    assert set(standing(quiz).values()) == {"review"}
