"""Take in work from a download or from the exchange, and undo that."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autograde.actions.telling import ActionResult, note_folder_faults
from autograde.common import times
from autograde.common.errors import ClashError, CourseError
from autograde.common.progress import Progress, unwatched
from autograde.course.changing import editing, long_action
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.work.collects import last_collect, recorded_collect, undo
from autograde.course.work.receiving import Effect
from autograde.lms.collect import take_download
from autograde.lms.reading_download import CollectOptions, read_download
from autograde.reports.rendering import counted


@dataclass
class Collected(ActionResult):
    effects: dict[str, Effect] = field(default_factory=dict)  # by student id


def collect_download(
    course: Course,
    archive: Path,
    lesson_name: str,
    options: CollectOptions,
    progress: Progress = unwatched,
    who: str = "",
) -> Collected:
    """Take in an LMS's download, or a folder for each student."""
    lesson = course.catalogue().find(lesson_name)
    with long_action(course, who, [lesson], wait=False) as faults:
        download = read_download(course, archive, lesson, options, progress)
        route = download.route.name
        with editing(course, who) as edit, recorded_collect(edit, lesson.id, route):
            received = take_download(edit, download)
    note_folder_faults(faults, download.notes)
    effects = {id: each.effect for id, each in received.items()}
    counts = ", ".join(f"{count} {effect}" for effect, count in Counter(effects.values()).items())
    said = f"{route} download for {lesson.id}: {counts or 'nothing placed'}."
    return Collected([said], notes=download.notes, effects=effects)


def collect_exchange(course: Course, lesson: str, who: str = "") -> ActionResult:
    """Take in what students have sent with Submit. `hub.collect` frames it, as nbgrader runs it."""
    from autograde.hub import exchange  # it loads all of nbgrader's exchange

    return ActionResult(warnings=exchange.collect(course, lesson, who))


def undo_collect(
    course: Course, lesson_name: str | None = None, who: str = "", *, seen: int | None = None
) -> ActionResult:
    """Withdraw the last collect, of one lesson or of any. Its files are kept.

    `seen` is the id of the collect that the person was shown as the last.
    """
    catalogue = course.catalogue()
    wanted = catalogue.find(lesson_name).id if lesson_name else None
    with course.locked():
        with transaction(course) as db:
            collect = last_collect(db, wanted)
        if collect is None:
            raise CourseError("There is no collect to undo.")
        if seen not in (None, collect.id):
            raise ClashError("That is no longer the last collect, so nothing was undone.")
        lessons = [each for each in catalogue.lessons.values() if each.id == collect.lesson]
        with long_action(course, who, lessons) as faults, editing(course, who) as edit:
            withdrawn = undo(edit, collect)
    when = times.shown(collect.at.replace(second=0), course.zone)
    result = ActionResult([f"Undid the collect of {collect.lesson} from {collect.route}, {when}."])
    if withdrawn:
        result.said.append(f"{counted(withdrawn, 'attempt')} withdrawn. Grade the lesson again.")
    else:
        result.said.append("It brought no new work, only details such as times or dates.")
    note_folder_faults(faults, result.notes)
    return result
