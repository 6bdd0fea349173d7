"""Make `nbgrader release_assignment` and Formgrader's button release what source/ says now."""

from nbgrader.exchange.default import ExchangeReleaseAssignment

from autograde.common.errors import CourseError


class ReleaseAssignment(ExchangeReleaseAssignment):
    """nbgrader's own sends whatever is in release/, where a person may have saved answers."""

    def init_src(self) -> None:
        try:
            self._build()
        except CourseError as error:
            self.fail(str(error))
        super().init_src()

    def copy_files(self) -> None:
        from autograde.course.folder import Course
        from autograde.course.gradebook import transaction
        from autograde.course.lessons.releases import record_release

        super().copy_files()
        course = Course(self.config, self.coursedir)
        lesson = course.catalogue().lessons.get(self.coursedir.assignment_id)
        if lesson:
            with transaction(course) as db:
                record_release(db, lesson)

    def _build(self) -> None:
        # Not at the top, as nbgrader imports this module for every use of the exchange.
        from autograde.course.folder import Course
        from autograde.course.gate.outward import Gate
        from autograde.course.lessons.build import build_lessons
        from autograde.course.lessons.release_folder import files_in

        course, id = Course(self.config, self.coursedir), self.coursedir.assignment_id
        lesson = course.catalogue().lessons.get(id)
        if lesson is None:  # a folder that was put together by hand
            folder = course.path("release", ".", id)
            Gate(course).check_files(files_in(folder), folder)
            return
        with course.locked():
            [built] = build_lessons(course, [lesson])
        if built.state == "broken":
            raise CourseError(built.notes[0])
        for note in built.notes:
            self.log.warning("%s", note)
