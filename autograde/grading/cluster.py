"""Grade on a Dask cluster. Workers need this package, and no file of the course."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from autograde.common.errors import CourseError
from autograde.grading import worker
from autograde.grading.version import grader_version
from autograde.grading.worker import Files, Graded, GraderPool

CONNECT_SECONDS = 10
REJOIN_SECONDS = 20  # for a worker to come back, once there is none
SAVED = "The marks so far are saved: run this again."


@contextlib.contextmanager
def cluster_graders(
    settings: worker.GradingOptions, address: str, submissions: int
) -> Iterator[GraderPool]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise CourseError(
                f"The scheduler at {address} has no workers. Start some with `dask worker`."
            )
        executor, version, keys = client.get_executor(pure=False), grader_version(), {}

        def submit(key: bytes, works: list[Files]) -> Future[Graded]:
            # A task, not scattered data: the scheduler can make it again if its worker is lost.
            if key not in keys:
                keys[key] = client.submit(bytes, key)
            return executor.submit(grade_on_worker, version, keys[key], works, settings)

        def watch() -> None:
            give_up = time.monotonic() + REJOIN_SECONDS
            while not (client.status == "running" and client.nthreads()):
                if time.monotonic() > give_up:
                    raise CourseError(f"The cluster at {address} has lost all its workers. {SAVED}")
                time.sleep(0.5)

        try:
            yield GraderPool(submit, 3 * threads, worker.task_size(submissions, threads), watch)
        except KilledWorker as error:
            raise CourseError(f"Dask's workers keep dying, perhaps of memory. {SAVED}") from error
        except (CancelledError, CommClosedError) as error:
            raise CourseError(f"The scheduler at {address} has gone away. {SAVED}") from error


def grade_on_worker(
    version: str, key: bytes, works: list[Files], settings: worker.GradingOptions
) -> Graded:
    # Checked with every task, as workers can join at any time.
    if version != grader_version():
        raise CourseError(
            "A Dask worker has another version of textcat-course. Install this machine's version "
            "on every worker, and restart them."
        )
    return worker.grade_several(key, works, settings)
