"""Installed away from the checkout, the package holds the masters and still hides them."""

import sys
from pathlib import Path

import pytest
from class_tools import LESSON, hand_in, marks_of, run
from environments import declared_needs, install
from grading_cases import CASES, runs_answers_of

from autograde.common.archives import package_files
from autograde.course.folder import open_course
from autograde.course.lessons.catalogue import CHECKOUT
from autograde.reports.similarity.comparison import compare

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """With only the libraries that we declare, so an undeclared import fails here."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    return install(next(folder.glob("*.whl")), declared_needs(CHECKOUT), folder / "env")


def test_a_git_address_installs_what_the_wheel_does(scripts, tmp_path):
    by_git = install(f"git+{CHECKOUT.as_uri()}", [], tmp_path)
    assert (by_git / "textcat").exists()
    for package in ("autograde", "textcat_utils"):
        homes = (
            next(each.parent.glob(f"lib/*/site-packages/{package}")) for each in (scripts, by_git)
        )
        ours, theirs = (package_files(home).keys() for home in homes)
        assert ours == theirs and len(ours) > 100


def test_the_demo_works(scripts, tmp_path):
    [packages] = scripts.parent.glob("lib/*/site-packages")
    printed = run(scripts / "textcat", "demo", cwd=tmp_path).stdout
    assert "simulated" in printed and "Commonest misconceptions" in printed
    lines = printed.splitlines()[-4:]  # it ends with the pages to open
    pages = [Path(line.partition(": ")[2].strip()).read_text("utf-8") for line in lines]
    for page, words in zip(pages, ["is simulated", "is simulated", "Question 1 of 5", "Key: Quiz"]):
        assert words in page
    quiz = ["quiz", "textcat-demo", "--lesson", "3", "--to", "canvas", "--output", "quiz.zip"]
    assert "Wrote quiz.zip" in run(scripts / "textcat", *quiz, cwd=tmp_path).stdout
    assert sys.platform != "linux" or "NOT confined" not in printed

    course = open_course(tmp_path / "textcat-demo")
    shipped = packages / "autograde" / "solutions" / LESSON / f"{LESSON}.ipynb"
    assert shipped.is_file()
    assert marks_of(course)["simulated-01"].autograded == (22, 22)
    first, *by_chance = compare(course, LESSON).pairs
    assert (first.work.id, first.other.id) == ("simulated-03", "simulated-08")
    assert len(by_chance) < 4 and all(pair.bits < first.bits / 3 for pair in by_chance)
    assert marks_of(course, "word_variety")["simulated-01"].autograded == (5, 5)
    hand_in(course, "reads-the-master", runs_answers_of(shipped))
    hand_in(course, "imports-the-reference", CASES["imports_the_reference"].make(course))
    run(scripts / "textcat", "grade", course.root, cwd=tmp_path)
    marks = marks_of(course)
    assert marks["reads-the-master"].score == marks["imports-the-reference"].score == 0
    assert "clone" in run(scripts / "textcat", "build", cwd=tmp_path, check=False).stderr
