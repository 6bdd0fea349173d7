"""Run one solved lesson in a real kernel, and print what a student waits for as a table row."""

import ast
import sys
import time
from datetime import datetime

import nbclient
import nbformat
from measure import print_row

from autograde.course.lessons.catalogue import shipped_catalogue

# Runs last in the kernel: moves each control to both ends of its range, and times the redraws.
MOVE_THE_CONTROLS = """
import gc, resource, statistics, time, ipywidgets
redraws = []
widgets = [each for each in gc.get_objects() if isinstance(each, ipywidgets.ValueWidget)]
for control in [w for w in widgets if not isinstance(w, (ipywidgets.Image, ipywidgets.HTML))]:
    if hasattr(control, "options"):
        name, ends = "index", [0, len(control.options) - 1]
    else:
        name, ends = "value", [getattr(control, "min", False), getattr(control, "max", True)]
    setattr(control, name, ends[1])
    times = []
    for end in ends * 2:
        start = time.perf_counter()
        setattr(control, name, end)
        times.append(time.perf_counter() - start)
    redraws.append(statistics.median(times))
max(redraws, default=0), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
"""


def duration(cell: nbformat.NotebookNode) -> float:
    stamps = cell.metadata.execution
    start, end = (datetime.fromisoformat(stamps[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (end - start).total_seconds()


def main(lesson: str) -> None:
    [master] = shipped_catalogue().find(lesson).masters
    notebook = nbformat.from_dict(master.solved_version())
    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_THE_CONTROLS))
    start = time.perf_counter()
    nbclient.NotebookClient(notebook, extra_arguments=["--log-level=ERROR"]).execute()
    *cells, last = notebook.cells
    whole = time.perf_counter() - start - duration(last)
    check = max(duration(cell) for cell in cells if cell.source.startswith("check("))
    redraw, memory = ast.literal_eval(last.outputs[-1].data["text/plain"])
    slowest_redraw = f"{redraw:.2f} s" if redraw else "No slider"
    print_row(lesson, f"{whole:.0f} s", f"{memory:.0f} MB", f"{check:.2f} s", slowest_redraw)


if __name__ == "__main__":
    main(sys.argv[1])
