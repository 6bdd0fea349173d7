"""More cores and more students: two jobs, reports on a large class, and a crowd on Dask."""

import os
import shutil
import statistics
from pathlib import Path

from distributed import LocalCluster
from measure import CLASS, GRADE, make_class, print_header, print_row, seconds, timed, usable_cores


def two_jobs(folder: Path, lesson: str) -> None:
    make_class(original := folder / "jobs", lesson, CLASS)
    print_header(f"A class of {CLASS} on {lesson}", "Seconds")
    for jobs in (1, 2):
        copy = Path(shutil.copytree(original, folder / f"jobs-{jobs}"))
        os.sync()  # or the grader's first commit would wait for our copying
        taken = seconds([*GRADE, "--jobs", jobs], copy, usable_cores()[:jobs])
        print_row(f"`--jobs {jobs}`", f"{taken:.1f}")


def export_and_report(folder: Path, lesson: str) -> None:
    commands = {
        "`textcat export`": ["textcat", "export", ".", "--to", "csv", "--output", "marks.csv"],
        "`textcat report`": ["textcat", "report", "."],
    }
    sizes = CLASS, 10 * CLASS
    for size in sizes:
        make_class(folder / f"class-{size}", lesson, size)
        seconds(GRADE, folder / f"class-{size}")
    os.sync()
    print_header(f"On {lesson}", *(f"{size:,} students" for size in sizes))
    for name, command in commands.items():
        runs = [timed(command, folder / f"class-{size}") for size in sizes]
        assert all(run.succeeded for run in runs)
        print_row(name, *(f"{run.seconds:.1f} s, {max(run.memory_mb):.0f} MB" for run in runs))


def on_a_cluster(folder: Path, lesson: str, size: int) -> None:
    make_class(root := folder / "crowd", lesson, size)
    os.sync()
    shape = {"n_workers": len(usable_cores()), "threads_per_worker": 1}
    with LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **shape) as cluster:
        before = sum(os.times()[:2])  # the scheduler is a thread of this process
        run = timed([*GRADE, "--scheduler", cluster.scheduler_address], root)
        scheduler = sum(os.times()[:2]) - before
    assert run.succeeded and len(list(root.glob("autograded/*/*/*.ipynb"))) == size
    tenth = len(run.memory_mb) // 10
    early, late = (statistics.median(run.memory_mb[n * tenth :][:tenth]) for n in (1, 8))
    print_header(f"{size:,} submissions of {lesson}, on Dask", "")
    print_row("In all", f"{run.seconds:.0f} s")
    print_row("The coordinator's CPU time for each", f"{1000 * run.cpu_seconds / size:.1f} ms")
    print_row("The scheduler's", f"{1000 * scheduler / size:.1f} ms")
    print_row("The coordinator's memory, in the second tenth of the run", f"{early:.0f} MB")
    print_row("In the ninth tenth", f"{late:.0f} MB")
    print_row("At its peak", f"{max(run.memory_mb):.0f} MB")
