"""Where submissions are graded: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import multiprocessing
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from importlib.util import find_spec

from autograde.common.errors import CourseError
from autograde.common.front_end import either
from autograde.grading import worker
from autograde.grading.sandbox.launch import make_launchers
from autograde.grading.tuning import core_count
from autograde.grading.worker import Files, Graded, GraderPool

# Below this many submissions each, another worker takes longer to start than it saves.
WORTH_A_WORKER = 8


def open_graders(
    settings: worker.GradingOptions, submissions: int, jobs: int | None, scheduler: str | None
) -> contextlib.AbstractContextManager[GraderPool]:
    if scheduler:
        if not find_spec("distributed"):
            raise CourseError(
                f'--scheduler needs Dask. Run: {sys.executable} -m pip install "dask[distributed]"'
            )
        from autograde.grading.cluster import cluster_graders

        return cluster_graders(settings, scheduler, submissions)
    if jobs is None:
        jobs = min(core_count(), submissions if settings.render else submissions // WORTH_A_WORKER)
    jobs = min(jobs, submissions)
    return (
        _process_pool(settings, jobs, submissions)
        if jobs > 1
        else contextlib.nullcontext(here(settings, submissions))
    )


def here(settings: worker.GradingOptions, submissions: int = 1) -> GraderPool:
    """Grades in the calling thread, whose warm parent stays until `worker.close_launcher`."""

    def submit(key: bytes, works: list[Files]) -> Future[Graded]:
        future: Future[Graded] = Future()
        future.set_result(worker.grade_several(key, works, settings))
        return future

    worker.launcher_for(settings)
    return GraderPool(submit, window=1, together=worker.task_size(submissions, 1))


@contextlib.contextmanager
def _process_pool(
    settings: worker.GradingOptions, jobs: int, submissions: int
) -> Iterator[GraderPool]:
    # Spawned, as a fork would inherit the course's lock and the open gradebook.
    context = multiprocessing.get_context("spawn")
    launchers, numbers = (
        make_launchers(jobs, settings.limits, settings.secrets),
        context.SimpleQueue(),
    )
    pool = ProcessPoolExecutor(
        jobs, context, worker.start_pool_worker, (settings, launchers, numbers)
    )
    try:
        for number in range(jobs):  # they start on demand, and can warm up while the key is made
            numbers.put(number)
            pool.submit(int)
        yield GraderPool(
            lambda key, works: pool.submit(worker.grade_several, key, works, settings),
            window=3 * jobs,
            together=worker.task_size(submissions, jobs),
        )
    except BrokenExecutor as error:
        raise CourseError(
            "A grading process was killed, perhaps for lack of memory. The marks so far are saved: "
            "run this again to finish, "
            + either(command="with a smaller --jobs", desk="after closing other programs")
            + " if it happens again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
        for launcher in launchers:
            launcher.close()
