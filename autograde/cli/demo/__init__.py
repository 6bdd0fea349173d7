"""`textcat demo`: a course with a simulated class, graded by the real pipeline."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from autograde.cli.demo.own_style import in_own_steps, in_own_words
from autograde.cli.demo.simulate import add_slip, simulated_notebook
from autograde.common.errors import CourseError
from autograde.common.files import write_whole
from autograde.course.changing import short_action
from autograde.course.folder import PRIVATE, Course, open_course
from autograde.course.init import NO_LESSON, init_course
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.new import new_lesson
from autograde.course.output_guard import check_place
from autograde.course.people.enrolment import store_people
from autograde.course.people.identity import Person
from autograde.course.people.roster import read_roster
from autograde.course.work.submitted import submitted_folders

LESSONS = ("01_entropy", "03_naive_bayes")
QUIZ_LESSON = "03_naive_bayes"
OWN_LESSON = "word_variety"
SHARERS = (2, 7)  # these two have the same written answers in the first lesson


def make_demo(
    root: Path, students: int = 16, lessons: Sequence[str] = (*LESSONS, OWN_LESSON)
) -> Course:
    """A course whose submissions are made from the masters, the blanks and the known mistakes."""
    label = root / PRIVATE / "simulated"
    if root.exists() and not label.exists() and (not root.is_dir() or any(root.iterdir())):
        raise CourseError(f"{root} is in use, and the demo would mix with it. Name a new folder.")
    check_place(None, root)
    label.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    label.touch()
    shipped = [lesson for lesson in lessons if lesson != OWN_LESSON]
    init_course(root, shipped or [NO_LESSON])
    course = open_course(root)
    if OWN_LESSON in lessons:
        with course.locked():
            if OWN_LESSON not in course.catalogue().lessons:
                new_lesson(course, OWN_LESSON)
            [built] = build_lessons(course, course.lessons([OWN_LESSON]))
        if built.state == "broken":
            raise CourseError(built.notes[0])
    ids = [f"simulated-{number:0{len(str(students))}}" for number in range(1, students + 1)]
    with short_action(course) as edit:
        people = {id: Person(id, f"Simulated {id.partition('-')[2]}") for id in ids}
        store_people(edit, read_roster(course, edit.db), people)
    for each in course.lessons(lessons):
        lesson, [master] = each.id, each.masters
        for rank, id in enumerate(ids):
            # The first student is always right and the last hands in a blank.
            skill = 1 - 0.6 * rank / students if rank < students - 1 or rank == 0 else 0
            notebook = simulated_notebook(each, skill, random.Random(f"{id}/{lesson}"))
            shares = lesson == lessons[0] and rank in SHARERS and skill > 0
            in_own_words(master, notebook, SHARERS[0] if shares else rank, every=shares)
            if skill and rank % 25 in (6, 13):
                add_slip(master, notebook)
            if lesson in LESSONS:
                in_own_steps(master, notebook, random.Random(f"{lesson}/{id}"))
            name, content = f"{lesson}.ipynb", json.dumps(notebook, indent=1).encode()
            if lesson == lessons[0] and rank == 4:
                name = f"{lesson} (1).ipynb"
            elif lesson == lessons[0] and rank == 9:
                content = content[: len(content) // 2]
            elif lesson == (shipped or lessons)[-1] and rank == 11:
                continue
            write_whole(course.path("submitted", id, lesson) / name, content, flush=False)
    return course


def has_only_simulated_work(course: Course) -> bool:
    """Say whether all the code is ours, and so can be trusted where it can't be confined."""
    folders = (submitted_folders(course, lesson.id) for lesson in course.lessons())
    return all(name.startswith("simulated-") for names in folders for name in names)
