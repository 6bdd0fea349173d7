"""nbgrader's Release Feedback, made to reach every student and to say what it did.

nbgrader's own stops at work that did not come by Submit, names a page after the master's notebook
where the student's list looks for the student's own, and calls it a success to release nothing.
"""

from pathlib import Path

from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograde.common.files import around_name, write_whole
from autograde.course.folder import Course
from autograde.course.gradebook import transaction
from autograde.course.people.roster import HUB, keys_by_student
from autograde.hub.assignments import places

# The feedback page says this of itself. No student's text can hold a <meta> tag.
NO_MARK = b'<meta name="textcat-mark" content="none">'


class NothingReleasedError(ExchangeError):
    pass


def login_of(course: Course, student: str) -> str:
    """Return a student's login on the hub, which may differ from their id."""
    with transaction(course) as db:
        return keys_by_student(db, HUB).get(student, student.lower())


class ReleaseFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        directory, released = self.coursedir, 0
        lesson, left_out = directory.assignment_id, directory.student_id_exclude.split(",")
        before, after = around_name(
            lambda id: directory.format_path(directory.feedback_directory, id, lesson)
        )
        one = directory.student_id not in ("", "*")
        for student in (
            [directory.student_id] if one else sorted(p.name for p in Path(before).glob("*"))
        ):
            pages = sorted(Path(before + student + after).glob("*.html"))
            if pages and student not in left_out and self._release(student, lesson, pages):
                self.log.info("Released feedback on %s to %s.", lesson, student)
                released += 1
        if not released:
            raise NothingReleasedError(
                f"No feedback on {lesson} was released. Grade it, and generate feedback first."
            )

    def _key_file(self, student: str) -> Path:
        login = login_of(Course(self.config, self.coursedir), student)
        return places.key_file(Path(self.root), login)

    def _release(self, student: str, lesson: str, pages: list[Path]) -> bool:
        course = Path(self.course_path)
        secret = places.read_text(pages[0].with_name(places.SECRET))
        if secret:
            work = self.coursedir.format_path(self.coursedir.submitted_directory, student, lesson)
            named = {notebook.stem: pages[0] for notebook in Path(work).glob("*.ipynb")}
            named |= {page.stem: page for page in pages}
            targets = {places.page_file(course, secret, name): named[name] for name in named}
        elif key := places.read_text(self._key_file(student)):
            targets = {places.by_hand_file(course, key, lesson, page.stem): page for page in pages}
        else:
            self.log.warning(
                "%s did not use Submit, and has no account. Pass the page on.", student
            )
            return False
        for target, page in targets.items():
            marked = target.exists() and NO_MARK not in target.read_bytes()
            if marked and NO_MARK in page.read_bytes():
                self.log.warning(
                    "%s keeps the feedback that they have, as the new page has no mark.", student
                )
                return False
        for target, page in targets.items():
            write_whole(target, page.read_bytes())
            target.chmod(0o644)
        return True
