"""Hold the words for every reason, for an instructor and for a student.

Codes are stored in gradebooks, so none is ever removed or loses a field. A field's value is put
in as it is, so what a person typed is never reworded.
"""

from dataclasses import dataclass

NOT_TOLD = ""


@dataclass(frozen=True)
class Wording:
    """In a command's output `{cell}` is an id. Elsewhere, it and `{title}` are in words."""

    instructor: str
    student: str | None = None  # None if it is the same
    remedy: str = ""  # for the instructor, outside the desk
    desk: str = ""  # all that the desk says, if that is not `instructor`


def _about_answer(instructor: str, student: str = "") -> Wording:
    return Wording(
        "{exercise}: " + instructor,
        "{title}: " + (student or instructor),
        desk="{title}: " + instructor,
    )


def _past_limit(words: str, setting: str) -> Wording:
    return Wording(f"{words} To allow that, raise c.TextcatLimits.{setting}.", words)


def _about_cell(words: str) -> Wording:
    return Wording("The cell {cell} " + words, "{cell} " + words, desk="{cell} " + words)


FILES = {
    "too_many_files": _past_limit("More than {limit:,.0f} files were handed in.", "files"),
    "files_too_large": _past_limit(
        "The files come to {size:,.0f} MB; the limit is {limit:g} MB.", "submission_mb"
    ),
    "file_unreadable": Wording(
        "{name} can't be read: {cause}.", remedy="Fix that, and grade again."
    ),
    "no_files": Wording("No notebook was handed in."),
    "no_notebook": Wording("No notebook was handed in: only {names}."),
    "file_empty": Wording("{name} is empty."),
    "other_file_type": Wording("{name} is {kind}, not a notebook."),
    "not_json": Wording("{name} is cut short or damaged: it is not valid JSON ({error})."),
    "not_a_notebook": Wording("{name} is JSON, but not a notebook."),
    "cell_damaged": Wording("{name} is damaged: cell {number} holds no text."),
    "too_many_cells": _past_limit(
        "{name} has {count:,} cells; the limit is {limit:,.0f}.", "cells"
    ),
    "too_much_code": _past_limit(
        "{name} has more than {limit:,.0f} characters of code.", "source_characters"
    ),
    "nested_too_deep": _past_limit("{name} is nested more than {limit:g} levels deep.", "nesting"),
    "other_lesson": Wording("{name} is not the notebook of {lesson}."),
    "other_title": Wording('{name} is not the notebook of {lesson}: its title is "{heading}".'),
    "file_untouched": Wording("{name} is untouched."),
    "several_notebooks": Wording(
        "Several notebooks hold different work: {names}.", remedy="Remove all but one."
    ),
}

REPAIRS = {
    "notebook_left_out": Wording("{name} was not handed in."),
    "file_graded": Wording("The file {name} was graded."),
    "file_adds_nothing": Wording("{name} holds no work that it lacks."),
    "given_file_changed": Wording(
        "{name} differs from the course's copy, which was used in its place.",
        "Your {name} differs from the course's copy, which was used in its place.",
    ),
    "labels_lost": Wording(
        "{count} of the cells had lost their grading labels; they were recognised.",
        "{count} of the cells had lost the hidden labels that say what they are; they were "
        "recognised.",
    ),
    "cell_changed": _about_cell("had been changed. It was restored; the changes were kept."),
    "cell_made_text": _about_cell("had been turned into text. It was run as code."),
    "blank_copy": _about_cell("had been copied. The unchanged copy was dropped."),
    "changed_copy": _about_cell("had been copied. The copy was kept as an ordinary cell."),
    "cell_missing": _about_cell("was missing. It was put back as released."),
    "answer_gathered": Wording(
        "The written answer {cell} was gathered from the cells at its place.",
        "{cell} was gathered from the cells at its place.",
        desk="{cell} was gathered from the cells at its place.",
    ),
}

ANSWERS = {
    "library_missing": _about_answer(
        "the answer needs a library that is not installed for the grader ({error}).",
        "the answer needs a library that is not installed for marking ({error}).",
    ),
    "library_differs": _about_answer(
        "the answer needs something that the grader's version of a library lacks ({error})."
    ),
    "file_missing": _about_answer("the answer needs a file that was not handed in ({error})."),
    "file_left_out": _about_answer("it may need {names}, of which no one copy was handed in."),
    "access_refused": _about_answer(
        "the answer needs a file or the network, outside the sandbox ({error}).",
        "the answer needs a file or the network, which marking can't reach ({error}).",
    ),
    "network_needed": _about_answer("the answer needs the network ({error})."),
    "input_needed": _about_answer("the answer needs typed input ({error})."),
    "newer_function": _about_answer(
        "the answer uses a function that is newer than the grader's Python {ours}."
    ),
    "newer_syntax": _about_answer(
        "the code needs Python {theirs}, and the grader has Python {ours}."
    ),
    "statement_needed": _about_answer(
        "the answer rests on a statement that fails here, with {error}."
    ),
    "never_reached": _about_answer(
        "its cell stops with {error} before the answer, which was never tried."
    ),
    "answer_elsewhere": _about_answer("the notebook has no answer, but {names} may hold one."),
    "forbidden_library": _about_answer(
        "the answer uses {function}, where the task says from scratch."
    ),
    "rival_answers": _about_answer(
        "two copies of the answer cell differ, and the one that runs last is not right."
    ),
    "process_pool": _about_answer(
        "the answer uses a pool of processes, which can't run in the sandbox.",
        "the answer uses a pool of processes, which can't run during marking.",
    ),
    "passed_for_student": _about_answer(
        "its check passed on the student's machine, but here the answer raises an error.",
        "its check passed on your machine, but during marking the answer raises an error.",
    ),
    "score_out_of_range": _about_answer("the test's result is not between 0 and {points:g}."),
}

RUNNING = {
    "not_started": Wording("The notebook could not be started: {cause}."),
    "ran_too_long": _past_limit(
        "The notebook ran for more than {limit:g} seconds in all.", "submission_seconds"
    ),
    "limit_passed": Wording(
        "Some code was stopped, because {cause}, and marks were lost. To allow that, raise "
        "c.TextcatLimits.{setting}, and grade again.",
        NOT_TOLD,  # their feedback says it of the answer
    ),
    "machine_busy": Wording(
        "The machine was too busy to run this work. It will be tried again.", NOT_TOLD
    ),
    "disk_full": Wording("The grader's disk was full. It will try again next time.", NOT_TOLD),
    "grader_failed": Wording(
        "The grader failed ({error} in {place}). It will try again next time.", NOT_TOLD
    ),
    "grader_stopped": Wording(
        "The grader ran out of time or memory, or stopped, before it had finished."
    ),
    "container_too_small": Wording(
        "The work needs more memory than the {room:g} MB that it has here. The course allows "
        "{limit:g} MB: an instructor can give the autograder more, and run it again."
    ),
    "statement_left_out": Wording(
        "A statement failed in the grader, with {error}. The rest of its cell was run.",
        "A statement failed during marking, with {error}. The rest of its cell was run.",
    ),
    "names_reused": Wording(
        "The notebook gives a new meaning to {names}, which later answers need. Those were marked "
        "with the first meaning."
    ),
    "files_not_marked": Wording("Also handed in, and not marked: {names}."),
    "left_empty": Wording(
        "Left empty: {cell}. A marker looks for an answer in the rest of the work.",
        "{cell} was left empty. A marker looks for an answer in the rest of the work.",
        desk="{cell} was left empty. A marker looks for an answer in the rest of the work.",
    ),
}

CHOOSE_ATTEMPT = "`textcat attempts COURSE --lesson {lesson} --student {student}`"
ATTEMPTS = {
    "time_unreadable": Wording(
        "timestamp.txt can't be read: {cause} Correct the file, or delete it.", NOT_TOLD
    ),
    "not_collected": Wording("{name} could not be collected: {cause}."),
    "files_not_kept": Wording("The course has no copy of this attempt's files."),
    "order_unclear": Wording(
        "It is unclear which attempt was handed in last.",
        NOT_TOLD,
        f"Choose the one that counts with {CHOOSE_ATTEMPT}.",
    ),
    "stamp_doubtful": Wording(
        "The files were changed after the time on their stamp, so the work may have been late. "
        "Correct its timestamp.txt in submitted/, or accept its time.",
        NOT_TOLD,
        f"To accept it, count the attempt with {CHOOSE_ATTEMPT}.",
    ),
    "attempt_chosen": Wording("An instructor chose which attempt counts."),
    "sent_again": Wording("The same work was sent again. It keeps its first time, {first}."),
    "late_counts": Wording(
        "What counts is the late attempt of {late}, not the one that was on time, of {on_time}."
    ),
    "late_is_better": Wording(
        "What counts is the late attempt of {late}, which can earn up to {late_marks:g} after any "
        "penalty; not the one that was on time, of {on_time}, which can earn {on_time_marks:g}."
    ),
    "on_time_is_better": Wording(
        "What counts is the one that was on time, of {on_time}, which can earn up to "
        "{on_time_marks:g} after any penalty; not the late attempt of {late}, which can earn "
        "{late_marks:g}."
    ),
    "work_removed": Wording(
        "Work was graded here, and has since been moved or removed. Its mark no longer counts."
    ),
    "misplaced": Wording("{path} is not graded: work belongs in {home}.", NOT_TOLD),
    "folder_unreadable": Wording("{path} is not graded: it can't be opened ({cause}).", NOT_TOLD),
    "unfit_id": Wording(
        "{path} is not graded: its name can't be a student's id. Rename it, in UTF-8 and without "
        '< > ".',
        NOT_TOLD,
    ),
    "staff_work": Wording("{path} is not graded: {person} is on the staff.", NOT_TOLD),
}

CHOOSE_MEMBER = "`textcat groups COURSE --lesson {lesson} --count {student}`"
GROUPS = {
    "group_work_differs": Wording(
        "{members} of the group {group} handed in different work.",
        NOT_TOLD,
        f"Say whose counts, as in {CHOOSE_MEMBER}, and grade.",
    ),
    "group_marks_differ": Wording(
        "{members} of the group {group} handed in the same work, which was marked in different "
        "ways.",
        NOT_TOLD,
        f"Say whose counts, as in {CHOOSE_MEMBER}, and grade.",
    ),
    "group_changed": Wording(
        "The groups changed after the work in {student}'s folder came in. It was that of "
        "{before}, and would now count for {members}.",
        NOT_TOLD,
        f"If that is right, run {CHOOSE_MEMBER}. If not, fix the list or move the work.",
    ),
    "member_has_mark": Wording("{student}, of the same group, has a mark of their own.", NOT_TOLD),
    "member_counts": Wording(
        "What counts is the work that {student} handed in, not that of {others}."
    ),
}

ADJUST_AGAIN = "Set the adjustment again, or clear it, with `textcat adjust`."
CONFIRM = "Confirm the mark in the desk, or in Formgrader."
MARKS = {
    "not_graded": Wording(
        "It is new or changed since the last grading: run `{command}`.",
        NOT_TOLD,
        desk="It is new or changed since the last grading.",
    ),
    "not_autograded": Wording("It has not been autograded.", NOT_TOLD),
    "answer_changed": Wording(
        "The answer changed after it was marked or commented on: {cell}.",
        NOT_TOLD,
        CONFIRM,
        desk="{title}: the answer changed after it was marked or commented on.",
    ),
    "ungradable_replaced": Wording(
        "It was given marks while it could not be graded, and it has been graded again since.",
        NOT_TOLD,
        "Keep or clear those marks in the desk, or in Formgrader.",
    ),
    "points_changed": Wording(
        "{cell} was marked out of {before:g}, and is now out of {points:g}.",
        NOT_TOLD,
        CONFIRM,
        desk="{title} was marked out of {before:g}, and is now out of {points:g}.",
    ),
    "above_points": Wording(
        "{cell} has a mark of {mark:g}, but is out of {points:g}.",
        NOT_TOLD,
        "Mark it again.",
        desk="{title} has a mark of {mark:g}, but is out of {points:g}.",
    ),
    "notebook_gone": Wording(
        "There are marks or comments on {name}.ipynb, which the lesson no longer has.",
        NOT_TOLD,
        "If you renamed it, run `textcat build`. If not, put it back, or clear those marks in "
        "Formgrader.",
        desk="There are marks or comments on {name}.ipynb, which the lesson no longer has. If you "
        "renamed it, release the lesson again. If not, put it back, or clear those marks in "
        "Formgrader.",
    ),
    "lesson_renamed": Wording(
        "This work was handed in for {before}, which the course no longer has.",
        NOT_TOLD,
        "To carry its marks, groups and dates over, run `textcat rename COURSE {before} {lesson}`.",
        desk="This work was handed in for {before}, which the course no longer has. Carry its "
        "marks, groups and dates over on the page Lessons.",
    ),
    "adjusted": Wording("The total is adjusted by {points:+g}: {text}"),
    "adjustment_unused": Wording(
        "An adjustment of {points:+g} is set, but there is no mark to adjust.", NOT_TOLD
    ),
    "adjusted_in_other_group": Wording(
        "It was adjusted by {points:+g} as a member of {group}, and the groups have changed.",
        NOT_TOLD,
        ADJUST_AGAIN,
    ),
    "adjusted_for_other_work": Wording(
        "It was adjusted by {points:+g} (“{text}”), and other work counts now.",
        NOT_TOLD,
        ADJUST_AGAIN,
    ),
    "adjusted_on_other_scale": Wording(
        "It was adjusted by {points:+g} when the lesson was out of {before:g}.",
        NOT_TOLD,
        ADJUST_AGAIN,
    ),
    "adjusted_above_maximum": Wording(
        "The adjustment of {points:+g} takes the total to {total:g}, above the maximum.",
        NOT_TOLD,
        ADJUST_AGAIN,
    ),
    "excused": Wording("Excused: {text}"),
    "dropped": Wording("No longer on the roster.", NOT_TOLD),
    "text": Wording("{text}"),  # a sentence that was stored before reasons had codes
}

WORDING = FILES | REPAIRS | ANSWERS | RUNNING | ATTEMPTS | GROUPS | MARKS
