"""The hidden part of each test cell, for plain nbgrader. It shares a kernel with the student."""

import functools
import sys
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograde.course.folder import PRIVATE, Course
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.lessons.keys import shipped_specs
from autograde.grading.key import AnswerKey, stand_in_sources
from autograde.grading.sandbox.stand_in import showing, stand_ins
from textcat_utils.checking.verdict import judge_namespace

# A course that `textcat init` has never seen has no secret, and its hidden cases follow from this.
NO_SECRET = "no course secret"


def score(exercise: str, *, lesson: str, points: float | None = None) -> float:
    """The marks that the calling notebook's answer earns, follow-through credit included.

    `points` are by default those of the master's test cell.
    """
    namespace, key = sys._getframe(1).f_globals, _key(lesson)
    spec = key.specs[exercise]
    verdict = judge_namespace(spec, namespace)
    share = verdict.share
    if verdict.state == "wrong":
        needs = [key.specs[need] for need in spec.needs]
        broken = [need for need in needs if judge_namespace(need, namespace).state != "right"]
        if broken:
            sources = stand_in_sources(key.master, exercise, spec.needs)
            right = stand_ins(sources, [name for need in broken for name in need.names])
            with showing(namespace, namespace | right):
                share = max(share, judge_namespace(spec, namespace).share)
    if points is None:
        points = key.master.by_exercise("test")[exercise].points
    return round(points * share, 2)


@functools.cache
def _key(id: str) -> AnswerKey:
    # nbgrader runs the notebook in COURSE/autograded/<student>/<lesson>. The outermost folder that
    # fits is the course, whatever files the student has handed in.
    outermost_first = list(reversed(Path.cwd().parents))
    secrets = (folder / PRIVATE / "secret" for folder in outermost_first)
    secret = next((p.read_text("ascii").strip() for p in secrets if p.is_file()), NO_SECRET)
    catalogue = shipped_catalogue()
    for root in outermost_first:
        if (root / "source" / id / f"{id}.ipynb").is_file():
            catalogue = Course(Config(), CourseDirectory(root=str(root))).catalogue()
            break
    lesson = catalogue.find(id)
    [key] = lesson.answer_keys(secret, shipped_specs(lesson))
    return key
