"""Say in a line or two why a cell stopped, where a traceback would not help the student."""

import linecache
import re
import traceback
from pathlib import Path
from types import FrameType, ModuleType

from textcat_utils.kernel.advice import RUN_ABOVE, about_hidden, about_missing
from textcat_utils.kernel.cell_history import history, is_ours
from textcat_utils.kernel.saved import saved_cells

Place = tuple[FrameType, int]


def explain(error: BaseException) -> list[str] | None:
    """None for an error in the student's own code, whose usual traceback is worth reading."""
    places = list(traceback.walk_tb(error.__traceback__))
    theirs = [place for place in places if place[0].f_globals is history.namespace]
    ours = _our_frames(places)
    headline = f"{type(error).__name__}: {error}".removesuffix(": ")
    if not theirs or isinstance(error, SyntaxError):
        return None
    if isinstance(error, KeyboardInterrupt):
        return _interrupted(theirs[-1], inside_ours=bool(ours))
    if name := _hidden_to_blame(error, theirs):
        return [headline, about_hidden(name)]
    if isinstance(error, NameError) and error.name:
        if advice := about_missing(error.name):
            return [headline, advice]
        if not saved_cells() and not ours:
            return [
                f"{headline}, {_where(theirs[-1])}",
                f"Check its spelling. If a cell above sets it, {RUN_ABOVE}.",
            ]
    if not ours:
        return None
    if theirs[-1][0].f_code.co_name != "<module>" and _comes_after(theirs[-1][0], ours[0], places):
        return [headline, f"This happened {_where(theirs[-1])}"]
    if ours[0].f_globals["__name__"].startswith("textcat_utils.figures"):
        return [
            f"The figure can't be drawn from what it was given ({headline[:200]}).",
            "If it uses an answer of yours, get that answer's `check` to pass, then run the cells "
            "from there to here again.",
        ]
    return [headline]


def is_failed_load(error: BaseException) -> bool:
    ours = _our_frames(list(traceback.walk_tb(error.__traceback__)))
    return bool(ours) and ours[0].f_code.co_name == "load_corpus"


def _our_frames(places: list[Place]) -> list[FrameType]:
    here = Path(__file__).parents[1]
    return [frame for frame, _ in places if Path(frame.f_code.co_filename).is_relative_to(here)]


def _comes_after(frame: FrameType, other: FrameType, places: list[Place]) -> bool:
    frames = [each for each, _ in reversed(places)]
    return frames.index(frame) < frames.index(other)


def _interrupted(place: Place, *, inside_ours: bool) -> list[str]:
    lines = [f"You interrupted this cell {_where(place)}"]
    if inside_ours and place[0].f_code.co_name == "<module>":
        return [*lines, "Nothing is lost. Run it again when you are ready."]
    return [*lines, "If it seemed never to end, look there for a loop that nothing stops."]


def _hidden_to_blame(error: BaseException, theirs: list[Place]) -> str | None:
    for name in re.findall(r"\w+", " ".join(map(_line, theirs))):
        if (tool := history.hidden(name)) is None:
            continue
        value = history.namespace[name]
        if isinstance(tool, ModuleType):
            if isinstance(error, AttributeError) and error.obj is value:
                return name
        elif f"{type(value).__name__}' object is not callable" in str(error) or (
            is_ours(tool) and callable(value)
        ):
            return name
    return None


def _where(place: Place) -> str:
    function = place[0].f_code.co_qualname.partition(".<")[0]
    inside = "" if function.startswith("<") else f"in `{function}`, "
    return f"{inside}at line {place[1]}: {_line(place)}"


def _line(place: Place) -> str:
    return linecache.getline(place[0].f_code.co_filename, place[1]).strip()
