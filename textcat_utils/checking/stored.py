"""Where `check` finds an exercise: in the file released beside the notebook, or in this package."""

import functools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textcat_utils.checking.spec import ADVISORY, Spec

SHIPPED = Path(__file__).parents[1] / "_checks"  # a file for each exercise of the shipped lessons
SUFFIX = ".checks.json"  # after the lesson's id
FORMAT = 1
STARTED_IN = Path.cwd()  # the notebook's folder, wherever its code goes later

current_lesson: str | None = None  # if the notebook names it


class ChecksUnavailable(Exception):
    """The message is for the student."""


def pattern(lesson: str) -> str:
    return f"{lesson}.checks*.json"  # a browser saves a second copy as `x.checks (1).json`


def lesson_file(specs: Iterable[Spec]) -> bytes:
    exercises = {spec.id: spec.to_json() for spec in specs}
    # Apart, because an earlier kit refuses an exercise with a field that it doesn't know.
    advice = {id: {name: data.pop(name) for name in ADVISORY} for id, data in exercises.items()}
    stored = {"format": FORMAT, "exercises": exercises, "advice": advice}
    return json.dumps(stored, separators=(",", ":")).encode()


def shipped_spec(exercise: str) -> Spec:
    return Spec.from_json(json.loads((SHIPPED / f"{exercise}.json").read_bytes()))


def find_spec(exercise: str) -> Spec | None:
    if exercise in (released := _released()):
        return Spec.from_json(released[exercise])
    return shipped_spec(exercise) if exercise in known_exercises() else None


def known_exercises() -> list[str]:
    shipped = [] if current_lesson else [path.stem for path in SHIPPED.glob("*.json")]
    return [*_released(), *shipped]


def _released() -> dict[str, Any]:
    """The newest file has the last word."""
    wanted = pattern(current_lesson or "*")
    paths = {path for folder in (STARTED_IN, Path.cwd()) for path in folder.glob(wanted)}
    if current_lesson and not paths:
        raise ChecksUnavailable(
            f"The file `{current_lesson}{SUFFIX}` came with this notebook, and must be in the same "
            "folder. Put it there, and run this cell again."
        )
    newest_last = sorted((path.stat().st_mtime_ns, path) for path in paths)
    return {id: data for stamp in newest_last for id, data in _read(*stamp).items()}


@functools.lru_cache(maxsize=32)
def _read(_changed: int, path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise ChecksUnavailable(f"`{path.name}` needs a newer `textcat_utils`. Update the kit.")
        advice = dict(stored.get("advice", {}))
        return {id: data | advice.get(id, {}) for id, data in dict(stored["exercises"]).items()}
    except (OSError, ValueError, KeyError, TypeError):
        raise ChecksUnavailable(
            f"The file `{path.name}` is damaged. Replace it with a new copy from your course."
        ) from None
