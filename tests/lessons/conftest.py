from unittest.mock import Mock

import pytest
from lesson_tools import master, master_answers, run_in_kernel, solved_notebook, with_hidden_tests


@pytest.fixture(scope="module")
def solved(request, tmp_path_factory):
    """The module's LESSON, solved and run from top to bottom in a real kernel."""
    lesson = request.module.LESSON
    notebook = with_hidden_tests(solved_notebook(lesson), lesson)
    return run_in_kernel(notebook, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def answers(request):
    """The master's answers, by name."""
    return master_answers(request.module.LESSON)


@pytest.fixture(scope="module")
def variables(request):
    """What the lesson's cells compute. Their figures are left to the run in a kernel."""
    namespace = {}
    for cell in master(request.module.LESSON).cells:
        if cell.role in ("locked", "answer", "illustration"):
            exec(cell.source, namespace)
            namespace["figures"] = Mock()
    return namespace
