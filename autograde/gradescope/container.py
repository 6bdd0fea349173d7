"""Grade inside a container that may have less memory than the course allows a notebook."""

import contextlib
import math
import pickle
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograde.common.files import MEGABYTE
from autograde.common.reasons import reason
from autograde.grading.limits import TextcatLimits
from autograde.grading.result import GradedNotebook, NotebookResult
from autograde.grading.worker import GradingOptions, grade_files

DEFAULT_MB = 768
GRADERS_MB = 350  # for the judge and the warm parent
LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def container_mb() -> float:
    for name in LIMIT_FILES:
        with contextlib.suppress(OSError, ValueError):  # it holds "max" where there is no limit
            return int(Path(name).read_text("ascii")) / MEGABYTE
    return math.inf


def grade_within(
    total_mb: float, keys: bytes, files: Mapping[str, bytes], options: GradingOptions
) -> list[NotebookResult]:
    """Our own limit must come first, as the container's would end the whole run."""
    room = max(total_mb - GRADERS_MB, 64)
    if room >= options.limits.memory_mb:
        return [graded.result for graded in grade_files(keys, files, options)]
    limits = TextcatLimits(**options.limits.values() | {"memory_mb": room})
    graded = grade_files(keys, files, replace(options, limits=limits))
    return [_held_if_short(each, room, options.limits.memory_mb) for each in graded]


def _held_if_short(graded: GradedNotebook, room: float, allowed: float) -> NotebookResult:
    """Memory that the course allows, and the container lacks, is the grader's trouble."""
    result = graded.result
    lost = [e for e in result.exercises if e.score is not None and e.score < e.points]
    if lost and result.out_of_memory:
        for exercise in lost:
            exercise.score, exercise.earned = None, exercise.score
        result.reasons.append(reason("container_too_small", room=room, limit=allowed))
    return result


def solved_files(keys: bytes) -> dict[str, bytes]:
    return {name: data for key in pickle.loads(keys) for name, data in key.solved_work().items()}


def shortfalls(found: list[NotebookResult]) -> list[str]:
    """Why these are not full marks; empty if they are."""
    lost = [e for result in found for e in result.exercises if e.score not in (None, e.points)]
    reasons = [str(each) for result in found for each in result.reasons]
    return reasons + [f"{e.id} earns {e.score:g} of {e.points:g}. {e.problem}" for e in lost]
