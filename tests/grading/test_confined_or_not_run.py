"""Where students' code can't be confined, it runs only if the instructor has said so."""

import errno
import sys

import pytest
from author_tools import KERNEL, fails, labelled, sharing, succeeds, write_master
from class_tools import configured, hand_in, run
from quiz_tools import QUIZ, put_in, quiz_work, standing

from autograde.desk.jobs import Job
from autograde.desk.tasks import run as run_job
from autograde.grading.limits import TextcatLimits
from autograde.grading.sandbox.plain import PlainLauncher

# The kernel answers Landlock's calls with an error, or with a success that does nothing.
WITHOUT_LANDLOCK = """import os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in {calls}:
    rules.add_rule(pyseccomp.ERRNO({answer}), call)
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])"""
MISSING = sys.executable, "-c", WITHOUT_LANDLOCK.format(calls=(444, 445, 446), answer=errno.ENOSYS)
PRETENDED = sys.executable, "-c", WITHOUT_LANDLOCK.format(calls=(446,), answer=0)


@pytest.fixture
def trace(quiz, tmp_path):
    """A file that the student's code writes, which says whether it could make a socket."""
    path = tmp_path / "written by a student"
    answer = (
        f"x = 1\nimport socket\nwith open({str(path)!r}, 'w') as file:\n"
        "    socket.socket()\n    file.write('network')"
    )
    put_in(quiz, "ann", quiz_work(quiz, answer))
    return path


@pytest.mark.slow
def test_another_system_builds_but_grades_only_when_told_to(quiz, trace):
    with sharing(PlainLauncher(TextcatLimits())):
        succeeds("new", quiz.root, "mine")
        succeeds("gradescope", quiz.root, "--lesson", "mine", "--output", trace.with_name("b.zip"))
        said = fails("grade", quiz.root)
        assert "WSL" in said and "--unconfined" in said
        run_job(quiz.root, job := Job("20260302120000000000", "grade", QUIZ, "me", {}, []))
        assert job.state == "failed" and "c.TextcatCourse.unconfined" in job.said[-1]
        assert not trace.exists() and standing(quiz) == {"ann": "ungraded"}
        assert "ran unconfined" in succeeds("grade", quiz.root, "--unconfined")
        configured(quiz, "c.TextcatCourse.unconfined = True")
        assert "Graded 1" in succeeds("grade", quiz.root, "--force")
    assert trace.exists() and standing(quiz) == {"ann": 8}


@pytest.mark.slow
@pytest.mark.parametrize("kernel", [MISSING, PRETENDED], ids=["missing", "pretended"])
def test_a_kernel_without_landlock_is_found_by_trying_and_seccomp_still_holds(quiz, trace, kernel):
    put_in(quiz, "bob", quiz_work(quiz))
    for command in (["textcat", "grade", ".", "--jobs", 2], ["nbgrader", "autograde", QUIZ]):
        done = run(*kernel, *command, cwd=quiz.root, check=False)
        assert done.returncode and "can't be confined" in done.stderr and not trace.exists()
    run(*kernel, "textcat", "grade", quiz.root, "--unconfined")
    assert trace.read_text() == "" and standing(quiz) == {"ann": 8, "bob": 8}


@pytest.mark.slow
def test_the_demo_works_without_landlock(tmp_path):
    assert "Graded 4" in run(*MISSING, "textcat", "demo", tmp_path / "demo").stdout


@pytest.mark.slow
def test_nbgrader_does_not_run_unconfined_what_nobody_left_to_it(quiz, tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\n'''\n# AUTOTEST 1\n'''"
    write_master(quiz, "ps2", [labelled("test", "t", source, 2)], metadata=KERNEL)
    configured(quiz, 'c.InstantiateTests.autotest_delimiter = "UNUSED"')
    succeeds("build", quiz.root)
    (tmp_path / "ran").unlink(missing_ok=True)
    hand_in(quiz, "ann", quiz.master_path("ps2").read_bytes(), "ps2")
    done = run("nbgrader", "autograde", "ps2", cwd=quiz.root, check=False)
    assert "leave_to_nbgrader" in done.stderr and not (tmp_path / "ran").exists()
