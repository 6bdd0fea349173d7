"""The pages for running the week: the lessons, their dates, and the jobs."""

from autograde.actions import renaming
from autograde.actions.scheduling import set_due_date, set_extension
from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of, subject
from autograde.course.lessons.catalogue import shipped_catalogue
from autograde.course.marks.loose_ends import lessons_gone
from autograde.course.people.penalties import late_policy
from autograde.course.tables import course_fact
from autograde.course.work.collects import last_collect
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Download, Reply, Request, tell
from autograde.desk.overview import LessonProgress, progress_of
from autograde.desk.queue import marking_progress
from autograde.hub.exchange import has_exchange

OF_ONE_LESSON = ("release", "groups", "collect", "undo", "grade", "give_back", "export")
HANDOUTS = ("quiz", "book", "kit")
OF_CHOSEN_LESSONS = ("add_lessons", *HANDOUTS)
OPTIONS = (
    "force",
    "unfinished",
    "timezone",
    "drafts",
    "collect",
    "to",
    "column",
    "scale",
    "versions",
    "title",
)


def home(request: Request) -> Reply:
    rows = _progress(request, request.desk.now.everything())
    with transaction(request.course) as db:
        gone = lessons_gone(request.course, db)
    return request.page(
        "home.html",
        rows=rows,
        gone=gone,
        to_add={id: id for id in shipped_catalogue().lessons if id not in request.desk.now.lessons},
        policy=late_policy(request.course),
        strays=request.desk.now.strays(),
        loose_ends=request.desk.now.loose_ends(),
        **_shared(request),
    )


def lesson(request: Request) -> Reply:
    [row] = _progress(request, [request.desk.now.lesson(request.text("lesson"))])
    with transaction(request.course) as db:
        history = history_of(db, [subject(row.now.lesson.id, "")])
        collect, lms_zone = last_collect(db, row.now.lesson.id), course_fact(db, "lms_zone")
    return request.page(
        "lesson.html",
        row=row,
        history=history,
        collect=collect,
        lms_zone=lms_zone or "",
        policy=late_policy(request.course),
        questions=marking_progress(row.now),
        **_shared(request),
    )


def handouts(request: Request) -> Reply:
    rows = _progress(request, request.desk.now.everything())
    titles = {row.now.lesson.id: row.now.outline.title for row in rows}
    released = [row.now.lesson.id for row in rows if row.released]
    return request.page(
        "handouts.html", titles=titles, released=released, **_shared(request, handouts=True)
    )


def _progress(request: Request, lessons: list[LessonNow]) -> list[LessonProgress]:
    course = request.course
    return [progress_of(course, now) for now in lessons]


def _shared(request: Request, *, handouts: bool = False) -> dict[str, object]:
    jobs = [job for job in request.desk.jobs.latest() if request.text("lesson") in ("", job.lesson)]
    if handouts:
        jobs = [job for job in jobs if job.kind in HANDOUTS]
    return {
        "jobs": jobs,
        "exchange": has_exchange(request.course),
        "time": times.now(),
    }


def jobs(request: Request) -> Reply:
    return {
        "html": request.page(
            "jobs.html", **_shared(request, handouts=bool(request.text("handouts")))
        )
    }


def start_job(request: Request) -> Reply:
    kind, lesson = request.text("kind"), request.text("lesson")
    options = {name: request.text(name) for name in OPTIONS if request.text(name)}
    request.desk.now.course()
    if kind in OF_CHOSEN_LESSONS:
        options["lessons"] = "\n".join(request.texts("lessons"))
        if not options["lessons"]:
            raise CourseError("Tick at least one lesson.")
    elif kind not in OF_ONE_LESSON:
        raise CourseError("There is no such job.")
    elif lesson not in request.desk.now.lessons and (lesson or kind != "export"):
        raise CourseError("There is no such lesson.")
    request.desk.jobs.start(kind, lesson, request.who, options, _uploads(request, kind))
    return {"started": True}


def _uploads(request: Request, kind: str) -> dict[str, tuple[str, bytes]]:
    """Return the chosen files by their fields. Refuse one that the job would not read."""
    used = []
    if kind == "collect" and request.upload("download"):
        used = ["download", "sheet"]
    elif kind == "groups" or (kind == "export" and request.text("to")):
        used = ["sheet"]
    uploads = {}
    for field, [file, *more] in request.request.files.items():
        if field not in used or more:
            raise CourseError(f"This would not use {file.filename}, so nothing was started.")
        uploads[field] = file.filename, file.body
    return uploads


def job_file(request: Request) -> Reply:
    for job in request.desk.jobs.latest():
        if job.id == request.text("job") and job.file:
            return Download(
                job.file, (job.folder(request.desk.root) / "made" / job.file).read_bytes()
            )
    raise CourseError("That file is no longer kept. Run the job again.")


def set_date(request: Request) -> Reply:
    course, id = request.course, request.desk.now.lesson(request.text("lesson")).lesson.id
    at, seen = None, request.text("seen")
    if request.text("at") and not request.text("clear"):
        # In the zone that the form showed, even if the course's has changed since.
        at = times.stored(times.read_deadline(request.text("at"), request.text("zone")))
    if "student" in request.request.arguments:
        set_extension(course, id, request.text("student"), at, request.who, seen=seen)
    else:
        set_due_date(course, id, at, request.who, seen=seen)
    return {"said": [f"Set to {times.shown(at, course.zone)}." if at else "The date is cleared."]}


def rename_lesson(request: Request) -> Reply:
    old, new = request.text("old"), request.text("new")
    return tell(renaming.rename_lesson(request.course, old, new, request.who))
