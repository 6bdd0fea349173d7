import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from autograde.grading.tuning import tune_this_process

# Tests start programs by name, as does plain nbgrader.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

QUICK = {"derandomize": True, "deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=30, **QUICK)
settings.register_profile("thorough", max_examples=2000, phases=[Phase.generate], **QUICK)
settings.load_profile("quick")


def pytest_configure():
    tune_this_process()  # before NumPy is imported, as the tests already keep every core busy
    import matplotlib

    matplotlib.use("Agg")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leave it to `make test-slow` to run the other lessons in a kernel."""
    from lesson_tools import slow_unless_quick

    for item in items:
        if item.path.parent.name == "lessons" and "solved" in item.fixturenames:
            for mark in slow_unless_quick(item.module.LESSON):
                item.add_marker(mark)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, fail a test that is skipped, as for lack of a browser or a sandbox."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def launcher():
    from autograde.grading.limits import TextcatLimits
    from autograde.grading.sandbox.launch import make_launcher

    launcher = make_launcher(TextcatLimits())
    yield launcher
    launcher.close()


@pytest.fixture(scope="session")
def course_template(tmp_path_factory):
    """A course of one lesson with its keys made. Tests work on copies."""
    from class_tools import LESSON, make_course

    from autograde.course.lessons.keys import packed_keys

    course = make_course(tmp_path_factory.mktemp("template"))
    packed_keys(course, course.catalogue().find(LESSON))
    return course.root


@pytest.fixture
def warm_grader(launcher, monkeypatch):
    monkeypatch.setattr("autograde.grading.worker.launcher_for", lambda settings: launcher)


@pytest.fixture
def empty_course(course_template, tmp_path, warm_grader):
    from autograde.course.folder import open_course

    return open_course(shutil.copytree(course_template, tmp_path / "course"))


@pytest.fixture(scope="session")
def student_python(tmp_path_factory):
    """Of an environment that holds the kit and what it declares, and so no `autograde`."""
    from environments import declared_needs, install

    from autograde.handouts.kit import kit_files
    from autograde.handouts.public_folder import PublicFolder

    folder = tmp_path_factory.mktemp("student")
    PublicFolder(folder / "kit", "kit").write(kit_files(instant_answers=True))
    return install(folder / "kit", declared_needs(folder / "kit"), folder / "env") / "python"


@pytest.fixture(scope="session")
def quiz_template(tmp_path_factory, launcher):
    from author_tools import sharing
    from quiz_tools import make_quiz_course

    with sharing(launcher):
        return make_quiz_course(tmp_path_factory.mktemp("quiz") / "course").root


@pytest.fixture
def quiz(quiz_template, tmp_path, warm_grader):
    """A course with one very small assignment. `quiz_tools` describes it."""
    from autograde.course.folder import open_course

    return open_course(shutil.copytree(quiz_template, tmp_path / "course"))
