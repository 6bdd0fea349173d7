"""What we assume of other projects beyond their public interfaces.

If one of these fails after an upgrade, fix the code that it names before raising the limit in
pyproject.toml. JupyterLab's loader is held by tests/hub/test_assignment_list.py.
"""

import ast
import inspect
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import nbgrader
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyterhub.app import JupyterHub
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment
from nbgrader.server_extensions import formgrader as theirs
from packaging.requirements import Requirement
from packaging.version import Version

from autograde.desk import formgrader
from autograde.grading.doubts import newer_python_needed
from autograde.hub.panel import PROJECT


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize(
    "name", ["ipython", "jupyter-server", "jupyterhub", "jupyterlab", "nbgrader", "ruff"]
)
def test_each_is_limited_to_the_series_that_is_tested_here(name):
    ours = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    listed = [*ours["dependencies"], *ours["optional-dependencies"]["hub"]]
    if name == "jupyterlab":  # only the students' panel needs the limit
        listed = tomllib.loads(PROJECT)["project"]["dependencies"]
    [allowed] = [each.specifier for each in map(Requirement, listed) if each.name == name]
    now = Version(metadata.version(name))
    too_new = {"nbgrader": f"0.{now.minor}.{now.micro + 1}", "ruff": f"0.{now.minor + 1}"}
    too_new["jupyterlab"] = f"{now.major}.{now.minor + 1}"
    assert now in allowed and too_new.get(name, str(now.major + 1)) not in allowed


def test_nbgraders_init_holds_nothing_but_its_version_and_its_extensions():
    """`cli/head_start.py` skips it."""
    tree = ast.parse(Path(nbgrader.__file__).read_text())
    modules = {n.module.split(".")[0] for n in tree.body if isinstance(n, ast.ImportFrom)}
    assert modules == {"pathlib", "_version", "server_extensions"}
    calls = [n for n in tree.body if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)]
    assert calls == []


def test_nbgrader_has_the_private_methods_that_a_build_uses():
    """Those of `course/lessons/cells.py` and `build.py`."""
    assert parameters(preprocessors.SaveCells._create_notebook) == ["self", "nb"]
    step = inspect.getsource(preprocessors.SaveCells.preprocess)
    assert "self._create_notebook(nb)" in step
    assert all(f"self.new_{kind}_cells" in step for kind in ("grade", "solution", "task", "source"))
    assert parameters(GenerateAssignment._format_source)[:3] == [
        "self",
        "assignment_id",
        "student_id",
    ]


def test_formgrader_has_the_handlers_and_markup_that_the_desk_changes():
    """Those of `desk/formgrader.py`, which would miss them in silence."""
    replaced = {handler.__name__ for _, handler in formgrader.routes()}
    assert {f"{name}Handler" for name in formgrader.TOTALS} <= replaced
    assert {
        "LoggedGrade",
        "LoggedComment",
        "FixedAssignment",
        "ManageAssignmentsHandler",
    } <= replaced
    files = [
        path for path in Path(theirs.__file__).parent.rglob("*") if path.suffix in (".tpl", ".j2")
    ]
    templates = "".join(path.read_text() for path in files)
    for markup in ('<table class="table table-hover">', 'onClick="create', "text_cell_render"):
        assert markup in templates


def test_ipython_has_the_methods_that_the_sandbox_overrides():
    """Those of `grading/sandbox/shell.py`."""
    assert parameters(InteractiveShell.run_code) == ["self", "code_obj", "result", "async_"]
    assert "self.do_token_transforms(lines)" in inspect.getsource(TransformerManager.transform_cell)


def test_jupyter_server_and_hub_have_the_settings_that_we_use():
    """Those of `hub/assignments/endpoints.py`, `desk/server.py` and `hub.py.jinja`."""
    assert APIHandler._track_activity is True
    assert "cli_config" in ServerApp.class_traits()
    assert "extra_handlers" in JupyterHub.class_traits()


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the sample is valid here")
def test_ruff_says_which_python_a_newer_syntax_needs():
    """`grading/doubts.py` reads its words."""
    assert newer_python_needed("type Row = list[int]") == "3.12"
    assert newer_python_needed("def f(:") == newer_python_needed("x = 1") == ""
