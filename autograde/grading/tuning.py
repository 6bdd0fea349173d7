"""Settings for the processes that grade, which cut their start-up and leave each core to one."""

import atexit
import gc
import os

ONE_BLAS_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def tune_this_process() -> None:
    """Call it before the libraries are imported."""
    for name, value in ONE_BLAS_THREAD.items():
        os.environ.setdefault(name, value)
    collect_garbage_less_often()


def collect_garbage_less_often() -> None:
    """Make Python look for garbage less often. Imports and reading marks leave very little."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
