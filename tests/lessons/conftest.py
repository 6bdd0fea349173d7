"""Each lesson is run once solved and once blank, in a real kernel of a student's environment."""

import pickle
import sys
import sysconfig

import pytest
from class_tools import code
from lesson_tools import master, master_answers, run_in_kernel

from autograde.course.lessons.catalogue import CHECKOUT

# Only after the lesson's last cell can the kernel find the grader, and the tests' own libraries.
ADD_THE_GRADER = f"""
import importlib.util, sys
assert not importlib.util.find_spec("autograde") and sys.prefix != {sys.prefix!r}
sys.path += {[str(CHECKOUT), sysconfig.get_path("purelib")]!r}
"""
SAVE_THE_VARIABLES = """
import cloudpickle, contextlib
_saved = {}
for _name in set(globals()) - set(get_ipython().user_ns_hidden) - {"_saved"}:
    with contextlib.suppress(Exception):  # such as a widget
        _saved[_name] = cloudpickle.dumps(globals()[_name])
with open("variables.pickle", "wb") as _file:
    cloudpickle.dump(_saved, _file)
"""


def run_then_mark(notebook, lesson, folder, python, *more):
    """The test cells' hidden parts come last. The same marks are read from them as by nbgrader."""
    hidden = []
    for cell, ours in zip(notebook["cells"], master(lesson).cells):
        if ours.role == "test":
            source = ours.source.removeprefix(ours.blank)
            hidden.append(code(source) | {"metadata": cell["metadata"]})
            cell["metadata"] = {}
    added = [code(ADD_THE_GRADER), *map(code, more), *hidden]
    notebook["cells"] += [cell | {"id": f"added-{n}"} for n, cell in enumerate(added)]
    return run_in_kernel(notebook, folder, python)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def solved(request, folder, student_python):
    """The module's LESSON, solved and run from top to bottom."""
    lesson = request.module.LESSON
    saving = [SAVE_THE_VARIABLES] * getattr(request.module, "KEEP_VARIABLES", False)
    return run_then_mark(master(lesson).solved_version(), lesson, folder, student_python, *saving)


@pytest.fixture
def blank(request, tmp_path, student_python):
    lesson = request.module.LESSON
    return run_then_mark(master(lesson).student_version(), lesson, tmp_path, student_python)


@pytest.fixture(scope="module")
def answers(request):
    """The master's answers, by name."""
    return master_answers(request.module.LESSON)


@pytest.fixture(params=["master", "reference"])
def f(request, answers):
    """The master's answers, and then those of the module's REFERENCE."""
    return answers if request.param == "master" else vars(request.module.REFERENCE)


@pytest.fixture(scope="module")
def variables(solved, folder):
    """What the solved run computed, for a module that sets KEEP_VARIABLES."""
    saved = pickle.loads((folder / "variables.pickle").read_bytes())

    class Variables(dict):
        def __missing__(self, name):
            return self.setdefault(name, pickle.loads(saved[name]))

    return Variables()
