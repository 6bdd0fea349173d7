"""Write a course's quiz to files that only its owner can read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograde.authoring.quiz.drawing import QUIZ_VARIANTS
from autograde.common.errors import CourseError
from autograde.course.folder import Course
from autograde.course.output_guard import check_output, write_output
from autograde.handouts.quizzes.content import Quiz, draw_quiz
from autograde.handouts.quizzes.moodle_xml import moodle_bank
from autograde.handouts.quizzes.paper import paper_pages
from autograde.handouts.quizzes.qti_package import canvas_package

SUFFIXES = {"moodle": ".xml", "canvas": ".zip", "paper": ".html"}
USUAL_VERSIONS = 6
NEXT_STEPS = {
    "moodle": "Import it into the question bank as Moodle XML. Then add to your quiz one random "
    "question from each category.",
    "canvas": "In the course's Settings, choose Import Course Content, and QTI .zip file. The "
    "quiz arrives unpublished, with its results hidden.",
    "paper": "Open each file in a browser, and print it on one side of the paper.",
}


@dataclass(frozen=True)
class WrittenQuiz:
    quiz: Quiz
    paths: list[Path]  # for paper, the second is the key

    @property
    def summary(self) -> str:
        count = len(self.quiz.in_order())
        return f"{self.quiz.title}. Questions: {count}, at about 3 minutes each."


def write_quiz(
    course: Course, lessons: Sequence[str], to: str, output: Path, versions: int | None = None
) -> WrittenQuiz:
    """Write the quiz of some lessons for `to`: moodle, canvas or paper."""
    if output.suffix.lower() != SUFFIXES[to]:
        printing = " To get a PDF, print that page from a browser." if to == "paper" else ""
        raise CourseError(
            f"A quiz for {to} needs a file that ends in {SUFFIXES[to]}, unlike {output}.{printing}"
        )
    if versions is not None and to != "paper":
        raise CourseError(f"Only paper has versions. A bank has {QUIZ_VARIANTS} of each question.")
    if versions is not None and not 1 <= versions <= QUIZ_VARIANTS:
        raise CourseError(f"A quiz can have 1 to {QUIZ_VARIANTS} versions, and not {versions}.")
    paths = [output]
    if to == "paper":
        paths.append(output.with_stem(f"{output.stem}-key"))
    for path in paths:
        check_output(course, path)
    quiz = draw_quiz(course, lessons)
    if to == "moodle":
        contents = [moodle_bank(quiz)]
    elif to == "canvas":
        contents = [canvas_package(quiz)]
    else:
        contents = list(paper_pages(quiz, versions or USUAL_VERSIONS))
    for path, content in zip(paths, contents):
        write_output(course, path, content)
    return WrittenQuiz(quiz, paths)
