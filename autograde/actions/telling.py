"""Hold what an action has to tell, and word the things that several actions say."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from autograde.authoring.nbgrader_settings import settings_not_followed
from autograde.common.front_end import either
from autograde.common.notes import Notes, new_notes
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.marks.counts import count_marks
from autograde.course.marks.loose_ends import loose_ends
from autograde.course.marks.mark import LessonMark
from autograde.course.people.roster import read_roster
from autograde.course.work.strays import find_strays

MOST_STRAYS = 20  # that are each given a line
Deliver = Callable[[str, bytes], None]  # gives a file to the person: its name, and its content


@dataclass
class ActionResult:
    said: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=new_notes)

    def sentences(self) -> Iterator[str]:
        """Yield all of it, with each note on one line."""
        yield from self.said
        yield from self.warnings
        for sentence, items in self.notes.items():
            yield f"{sentence}: {'; '.join(sorted(items))}" if items else f"{sentence}."


def course_warnings(course: Course, marks: Sequence[LessonMark] = ()) -> list[str]:
    """List what no table of marks would show: old marks, stray work, and facts that don't fit."""
    with transaction(course) as db:
        roster = read_roster(course, db)
        warnings = loose_ends(course, db, roster)
    unused = list(settings_not_followed(course.config))
    if unused:
        warnings.append(
            f"`textcat grade` does not follow {', '.join(unused)}. An assignment that needs that "
            "must be in c.TextcatCourse.leave_to_nbgrader."
        )
    for setting, count in count_marks(marks).limits.items():
        warnings.append(
            f"Students who lost marks after passing c.TextcatLimits.{setting}: {count}."
        )
    outdated = count_marks(marks).outdated
    if outdated:
        warnings.append(
            f"Marks from before the exercises, a limit or the grader changed: {outdated}. They "
            f"stand until you {either(command='run `textcat grade`', desk='grade again')}."
        )
    strays = find_strays(course, roster)
    warnings += map(str, strays[:MOST_STRAYS])
    if strays[MOST_STRAYS:]:
        warnings.append(f"Nor are: {', '.join(stray.path for stray in strays[MOST_STRAYS:])}")
    return warnings


def note_folder_faults(faults: list[str], notes: Notes) -> None:
    if faults:
        notes["Kept and graded, but could not be put in submitted/"] += faults
