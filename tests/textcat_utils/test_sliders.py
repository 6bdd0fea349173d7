"""Figures with controls."""

import shutil
import sys

import nbformat
import numpy as np
import pytest
from lab_tools import PATIENCE, command, open_lab, restart, run_cell
from lesson_tools import master
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from autograde.authoring.outputs import NOTEBOOK_METADATA
from textcat_utils.figures import soft_margin

FIGURE = """\
from textcat_utils.figures import entropy
entropy.class_mix(min)"""


def test_the_soft_margin_boundary_is_in_the_picture_at_every_price(monkeypatch):
    drawers, lesson = [], {}
    monkeypatch.setattr(soft_margin, "explore", lambda draw, _, C: drawers.append(draw))
    for cell in master("05_soft_margin").cells:
        if cell.is_code and cell.role != "test" and not drawers:
            exec(cell.source, lesson)
    for C in soft_margin.PRICES:
        plane = drawers[0](C).axes[0]
        [boundary] = [line for line in plane.lines if "boundary" in line.get_label()]
        points = np.linspace(*boundary.get_xydata(), 10_000)
        low, high = np.transpose([plane.get_xlim(), plane.get_ylim()])
        seen = points[((points > low) & (points < high)).all(axis=1)]
        assert np.linalg.norm(seen[-1] - seen[0]) > (high - low)[0] / 4, C


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_slider_still_moves_its_figure_after_a_reload(tmp_path):
    cells = [new_code_cell(FIGURE)]
    nbformat.write(new_notebook(cells=cells, metadata=NOTEBOOK_METADATA), tmp_path / "a.ipynb")
    with open_lab(sys.executable, tmp_path, "a.ipynb") as page:
        command(page, "notebook:run-all-cells")
        picture = page.locator(".jp-OutputArea img:visible")
        pixels = "async e => (await (await fetch(e.src)).arrayBuffer()).byteLength"
        expect(page.locator(".textcat-live")).to_be_visible(timeout=PATIENCE)
        command(page, "docmanager:save")
        expect(page.get_by_text("Saving completed")).to_be_visible(timeout=PATIENCE)
        page.reload()
        expect(page.locator(".textcat-live")).to_be_visible(timeout=PATIENCE)
        expect(picture).to_have_count(1)
        address, before = picture.get_attribute("src"), picture.evaluate(pixels)
        page.locator(".noUi-base").click(position={"x": 200, "y": 2})
        expect(picture).not_to_have_attribute("src", address, timeout=PATIENCE)
        assert picture.evaluate(pixels) != before
    saved = nbformat.read(tmp_path / "a.ipynb", 4).cells[0].outputs
    assert "image/png" in saved[-1].data


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_after_a_restart_a_slider_says_how_to_bring_it_back(tmp_path):
    cells = [new_code_cell(FIGURE)]
    nbformat.write(new_notebook(cells=cells, metadata=NOTEBOOK_METADATA), tmp_path / "a.ipynb")
    with open_lab(sys.executable, tmp_path, "a.ipynb") as page:
        command(page, "notebook:run-all-cells")
        expect(page.locator(".textcat-live")).to_be_visible(timeout=PATIENCE)
        restart(page)
        expect(page.get_by_text("after a restart, run this cell again")).to_be_visible()
        run_cell(page, 0)
        picture = page.locator(".textcat-live img")
        expect(picture).to_be_visible(timeout=PATIENCE)
        address = picture.get_attribute("src")
        page.locator(".noUi-base").click(position={"x": 200, "y": 2})
        expect(picture).not_to_have_attribute("src", address, timeout=PATIENCE)
