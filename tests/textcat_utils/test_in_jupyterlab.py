"""What `check` says in JupyterLab itself, when a student restarts, clears and deletes cells."""

import shutil
import sys

import nbformat
import pytest
from lab_tools import finish, open_lab, restart, run_cell, select_cell
from lesson_tools import master

LESSON = "01_entropy"
SET_UP, ENTROPY, ITS_CHECK, LATER, LATER_CHECK, SCRATCH = range(6)
CALLS_ENTROPY = """\
def expected_entropy(values, labels):
    groups = [[c for v, c in zip(values, labels) if v == value] for value in set(values)]
    shares = [[group.count(c) / len(group) for c in set(group)] for group in groups]
    return sum(len(g) * entropy(p) for g, p in zip(groups, shares)) / len(labels)"""


def short_lesson():
    notebook = nbformat.from_dict(master(LESSON).solved_version())
    cells = {cell.id: cell for cell in notebook.cells}
    cells["expected_entropy-answer"].source = CALLS_ENTROPY
    ids = ["setup-01", "entropy-answer", "entropy-test"]
    ids += ["expected_entropy-answer", "expected_entropy-test"]
    notebook.cells = [*map(cells.get, ids), nbformat.v4.new_code_cell("entropy = (")]
    return notebook


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_check_stays_true_through_a_restart_and_lost_cells(tmp_path):
    nbformat.write(short_lesson(), tmp_path / f"{LESSON}.ipynb")
    with open_lab(sys.executable, tmp_path, f"{LESSON}.ipynb") as page:

        def run(*cells):
            return [run_cell(page, index) for index in cells][-1]

        def do(index, name):
            select_cell(page, index)
            finish(page, name)

        assert "✓" in run(SET_UP, ENTROPY, ITS_CHECK)

        run(SCRATCH)
        do(SCRATCH, "notebook:delete-cell")
        assert "✓" in run(ITS_CHECK)

        finish(page, "docmanager:save")
        restart(page)
        said = run(SET_UP, LATER, LATER_CHECK)
        assert "defines entropy has not been run yet" in said and "✗" not in said
        assert "✓" in run(ENTROPY, LATER_CHECK)

        do(ENTROPY, "notebook:change-cell-to-markdown")
        finish(page, "docmanager:save")
        assert "choose Code in the menu" in run(ITS_CHECK)
        do(ENTROPY, "notebook:change-cell-to-code")
        assert "✓" in run(ENTROPY, ITS_CHECK)

        page.locator(".jp-Notebook .jp-Cell .cm-content").nth(ENTROPY).fill("")
        finish(page, "docmanager:save")
        said = run(ITS_CHECK)
        assert "def entropy(" in said and "Undo" not in said
