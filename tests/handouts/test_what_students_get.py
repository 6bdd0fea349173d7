"""notebooks/ and textcat_utils/ are fresh, and hold no answer and no hidden case."""

import ast
import json
import re
import shutil
import sys

import nbformat
import pytest
from class_tools import run
from lesson_tools import exercises_of, key_of, lesson_ids, master

from autograde.course.lessons.catalogue import CHECKOUT
from textcat_utils.checking.stored import SHIPPED as CHECKS

SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)\n *### END SOLUTION", re.DOTALL)


def squeezed(text):
    return re.sub(r"\s|\\n", "", text).replace('\\"', "'").replace('"', "'")


def student_text(root):
    notebooks = [nbformat.read(path, 4) for path in root.glob("notebooks/*/*.ipynb")]
    parts = [cell.source for notebook in notebooks for cell in notebook.cells]
    files = [*root.glob("textcat_utils/**/*.py"), *root.glob("textcat_utils/_checks/*")]
    files += root.glob("textcat_utils/_outlines/*")
    return squeezed("".join(parts + [file.read_text("utf-8") for file in files]))


def leaks(text, lesson):
    """The secret parts of a lesson's master that appear in `text`."""
    secrets = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "**Rubric.**"]
    for cell in master(lesson).cells:
        if cell.role == "answer":
            # A formula of a few characters turns up by chance, as in a hint or another formula.
            secrets += [part for part in SOLUTION.findall(cell.source) if len(squeezed(part)) > 24]
        if cell.role == "written":
            secrets.append(cell.source.removeprefix("**Model answer.**")[:100])
    return [secret for secret in secrets if squeezed(secret) in text]


@pytest.fixture(scope="module")
def given_to_students():
    return student_text(CHECKOUT)


@pytest.mark.parametrize("lesson", lesson_ids())
def test_no_answer_reaches_students(given_to_students, lesson):
    assert leaks(given_to_students, lesson) == []


@pytest.mark.parametrize("lesson", lesson_ids())
def test_no_hidden_case_or_graded_function_reaches_students(lesson):
    package = "\n".join(file.read_text("utf-8") for file in CHECKOUT.glob("textcat_utils/**/*.py"))
    for id, spec in key_of(lesson).specs.items():
        stored = json.loads((CHECKS / f"{id}.json").read_bytes())["cases"]
        assert [case["call"] for case in stored] == [c.call for c in spec.cases if not c.hidden]
        assert not any(case["hidden"] for case in stored)
        if exercises_of(lesson)[id].concealed:
            assert all(re.fullmatch("[0-9a-f]{16}", case["expected"]) for case in stored)
        for name in spec.names:
            assert not re.search(rf"\bdef {name}\(", package + json.dumps(stored))


def test_the_student_package_never_imports_the_grader():
    for file in CHECKOUT.glob("textcat_utils/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "autograde" not in ast.unparse(node), file


@pytest.mark.slow
def test_a_stale_or_leaky_notebook_is_caught(tmp_path):
    for folder in ("autograde", "textcat_utils", "solutions", "notebooks"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    for module in tmp_path.glob("autograde/exercises/*.py"):
        if "01_entropy" not in module.name:
            module.unlink()
    build = [sys.executable, "-c", "from autograde.cli import main; main()", "build"]
    name = "01_entropy/01_entropy.ipynb"
    shutil.copy(tmp_path / "solutions" / name, tmp_path / "notebooks" / name)
    assert len(leaks(student_text(tmp_path), "01_entropy")) > 10
    stale = run(*build, "--check", cwd=tmp_path, check=False)
    assert stale.returncode == 1
    assert f"Stale: {tmp_path / 'notebooks' / name}" in stale.stdout
    run(*build, cwd=tmp_path)
    assert (tmp_path / "notebooks" / name).read_bytes() == (
        CHECKOUT / "notebooks" / name
    ).read_bytes()
