"""`textcat gradescope`: one lesson's keys and the grader, as the zip that Gradescope builds."""

import pickle
import re
import sys
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

import jinja2

import textcat_utils
from autograde.authoring.lesson import Lesson
from autograde.authoring.proof import tests_without_answers
from autograde.common.archives import package_files, zipped
from autograde.common.errors import CourseError
from autograde.common.files import PACKAGE
from autograde.course.folder import Course
from autograde.course.lessons.build import build_lessons
from autograde.course.lessons.keys import packed_keys
from autograde.course.lessons.ordinary import why_left_to_nbgrader
from autograde.course.lessons.released_texts import with_wording
from autograde.course.marks.mark import part_id
from autograde.course.output_guard import check_output, write_output
from autograde.gradescope import container
from autograde.gradescope.bundle_settings import KEYS, SETTINGS, ScoredPart, Settings
from autograde.grading.key import AnswerKey
from autograde.grading.worker import GradingOptions, close_launcher
from autograde.reports.outline import outline_of

# Students' code can read these where there is no Landlock, so none may hold an answer.
ENGINE = re.compile(
    r"autograde/(__init__|grading/(?!cluster).*|common/.*|gradescope/(?!bundle\.).*)\.py"
)
PRELOADED = {"ipywidgets", "scipy", "sklearn"}  # by name, so no import statement need show them
ONLY_ON_LINUX = ("py-landlock>=0.1.1,<0.2", "pyseccomp>=0.1.2")  # so perhaps not installed here
IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.MULTILINE)
TIMEOUTS = (10, 20, 40)  # minutes: Gradescope's default, up to its most
SHARE_OF_A_CORE = 0.5  # its default
SCRIPTS = ("setup.sh", "run_autograder")


@dataclass(frozen=True)
class Bundle:
    lesson: str
    settings: Settings
    minutes: int  # the timeout that it counts on
    memory_mb: float | None  # what to set, if the master's answers need more than the default


def write_bundle(course: Course, name: str, output: Path, visibility: str) -> Bundle:
    lesson = course.catalogue().find(name)
    if output.suffix.lower() != ".zip":
        raise CourseError(f"Gradescope takes a zip, such as autograder.zip, and not {output}.")
    check_output(course, output)
    if reason := why_left_to_nbgrader(course, lesson):
        raise CourseError(f"Only nbgrader can grade {lesson.id}, because {reason}.")
    untried = [id for master in lesson.masters for id in tests_without_answers(master)]
    if untried:
        raise CourseError(
            f"The master of {lesson.id} has a stub above the test '{untried[0]}'. Gradescope's "
            "build checks the installation by grading the master, so write your answers into it."
        )
    with course.locked():
        for built in build_lessons(course, [lesson]):
            if built.state == "broken":
                raise CourseError(f"{lesson.id} can't be built. {built.notes[0]}")
        try:
            keys = pickle.loads(packed_keys(course, lesson))
            keys = [replace(key, master=with_wording(course, lesson, key.master)) for key in keys]
            memory_mb = _memory_to_set(course, packed := pickle.dumps(keys))
        finally:
            close_launcher()
    settings = Settings(_items(course, lesson, keys), course.limits.values(), visibility)
    needed = course.limits.submission_seconds / SHARE_OF_A_CORE / 60
    minutes = next((each for each in TIMEOUTS if each >= needed), TIMEOUTS[-1])
    files = {KEYS: packed, SETTINGS: pickle.dumps(settings), **_scripts(minutes)}
    code = {name: data for name, data in package_files(PACKAGE).items() if ENGINE.fullmatch(name)}
    code |= package_files(Path(textcat_utils.__file__).parent)
    files["requirements.txt"] = _requirements(code, keys)
    files |= {f"code/{name}": data for name, data in code.items()}
    write_output(course, output, zipped(files))
    return Bundle(lesson.id, settings, minutes, memory_mb)


def _memory_to_set(course: Course, keys: bytes) -> float | None:
    options = GradingOptions(course.limits, (course.root,), unconfined=True)  # the master's code
    solved = container.solved_files(keys)
    found = container.grade_within(container.DEFAULT_MB, keys, solved, options)
    if container.shortfalls(found) and any(result.out_of_memory for result in found):
        return course.limits.memory_mb + container.GRADERS_MB
    return None


def _items(course: Course, lesson: Lesson, keys: list[AnswerKey]) -> list[ScoredPart]:
    parts, items = {part.id: part for part in outline_of(lesson).parts}, []
    for number, key in enumerate(keys):
        for cell in key.master.cells:
            if part := parts.get(part_id(lesson, key.master.name, cell.id)):
                title = key.specs[cell.exercise].title if cell.exercise else part.title
                question = part.question if cell.role == "written" else None
                is_question = bool(cell.exercise and key.specs[cell.exercise].concealed)
                counts = is_question and course.settings.questions_count and cell.points > 0
                items.append(
                    ScoredPart(number, cell.id, title, cell.points, question, cell.exercise, counts)
                )
    return items


def _scripts(minutes: int) -> dict[str, bytes]:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), keep_trailing_newline=True
    )
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    values = {"python": python, "seconds": 60 * minutes - 30}
    return {s: templates.get_template(f"{s}.jinja").render(values).encode() for s in SCRIPTS}


def _requirements(code: dict[str, bytes], keys: list[AnswerKey]) -> bytes:
    """What the grader and the lesson import, at the versions that grade here."""
    files = [
        *code.items(),
        *(file for key in keys for file in (key.given_files | key.solved_files).items()),
    ]
    sources = [data.decode(errors="replace") for name, data in files if name.endswith(".py")]
    sources += [cell.source for key in keys for cell in key.master.cells if cell.is_code]
    found = (",".join(match) for source in sources for match in IMPORT.findall(source))
    modules = {name for names in found for name in re.findall(r"(?:^|,) *(\w+)", names)}
    modules -= {"autograde", "textcat_utils", "py_landlock", "pyseccomp", *sys.stdlib_module_names}
    owners = metadata.packages_distributions()
    names = sorted({name.lower() for each in modules | PRELOADED for name in owners.get(each, [])})
    pinned = (f"{name}=={metadata.version(name).partition('+')[0]}" for name in names)
    return "".join(f"{need}\n" for need in (*pinned, *ONLY_ON_LINUX)).encode()
