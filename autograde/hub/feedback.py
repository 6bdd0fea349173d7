"""nbgrader's Release Feedback, made to reach every student and to say what it did.

nbgrader's own stops at work that did not come by Submit, names a page after the master's notebook
where the student's list looks for the student's own, and calls it a success to release nothing.
"""

from pathlib import Path

from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograde.common.files import around_name, write_whole
from autograde.hub.assignments import places

NO_MARK = b'<strong class="words">No mark yet</strong>'  # in a student's text, `class` is removed


class NothingReleasedError(ExchangeError):
    pass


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

    def _release(self, student: str, lesson: str, pages: list[Path]) -> bool:
        course = Path(self.course_path)
        if secret := places.read_text(pages[0].with_name(places.SECRET)):
            work = self.coursedir.format_path(self.coursedir.submitted_directory, student, lesson)
            named = {notebook.stem: pages[0] for notebook in Path(work).glob("*.ipynb")}
            named |= {page.stem: page for page in pages}
            targets = {places.page_file(course, secret, name): named[name] for name in named}
        elif key := places.read_text(places.key_file(Path(self.root), student)):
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
