"""The pages for running the week: the lessons, their dates, and the jobs."""

from autograde.actions.configuring import change_settings
from autograde.actions.scheduling import set_due_date, set_extension
from autograde.common import times
from autograde.common.errors import CourseError
from autograde.course.gradebook import transaction
from autograde.course.history import history_of, subject
from autograde.desk.course_now import LessonNow
from autograde.desk.handler import Download, Reply, Request
from autograde.desk.overview import LessonProgress, progress_of
from autograde.hub.exchange import has_exchange

KINDS = ("release", "groups", "collect", "undo", "grade", "give_back", "export")
OPTIONS = ("force", "unfinished", "timezone", "drafts", "to", "column", "scale")


def home(request: Request) -> Reply:
    rows = _progress(request, request.desk.now.everything())
    return request.page(
        "home.html",
        rows=rows,
        strays=request.desk.now.strays(),
        loose_ends=request.desk.now.loose_ends(),
        **_shared(request),
    )


def lesson(request: Request) -> Reply:
    [row] = _progress(request, [request.desk.now.lesson(request.text("lesson"))])
    with transaction(request.course) as db:
        history = history_of(db, [subject(row.now.lesson.id, "")])
    return request.page("lesson.html", row=row, history=history, **_shared(request))


def _progress(request: Request, lessons: list[LessonNow]) -> list[LessonProgress]:
    course = request.course
    return [progress_of(course, now) for now in lessons]


def _shared(request: Request) -> dict[str, object]:
    jobs = [job for job in request.desk.jobs.latest() if request.text("lesson") in ("", job.lesson)]
    return {
        "jobs": jobs,
        "exchange": has_exchange(request.course),
        "time": times.now(),
    }


def jobs(request: Request) -> Reply:
    return {"html": request.page("jobs.html", **_shared(request))}


def start_job(request: Request) -> Reply:
    kind, lesson = request.text("kind"), request.text("lesson")
    request.desk.now.course()
    if kind not in KINDS or (
        lesson not in request.desk.now.lessons and (lesson or kind != "export")
    ):
        raise CourseError("There is no such job or lesson.")
    options = {name: request.text(name) for name in OPTIONS if request.text(name)}
    uploads = {name: file for name in ("download", "sheet") if (file := request.upload(name))}
    request.desk.jobs.start(kind, lesson, request.who, options, uploads)
    return {"started": True}


def job_file(request: Request) -> Reply:
    for job in request.desk.jobs.latest():
        if job.id == request.text("job") and job.file:
            return Download(
                job.file, (job.folder(request.desk.root) / "made" / job.file).read_bytes()
            )
    raise CourseError("That file is no longer kept. Run the job again.")


def set_date(request: Request) -> Reply:
    course, text = request.course, request.text("at")
    id, zone = request.desk.now.lesson(request.text("lesson")).lesson.id, course.zone_name or "UTC"
    at = (
        times.stored(times.read_deadline(text, zone))
        if text and not request.text("clear")
        else None
    )
    if "student" in request.request.arguments:
        set_extension(course, id, request.text("student"), at, request.who)
    else:
        set_due_date(course, id, at, request.who)
    return {}


def settings(request: Request) -> Reply:
    return request.page("settings.html", places=times.places())


def save_settings(request: Request) -> Reply:
    chosen: dict[str, str | bool] = {
        "show_rubric": bool(request.text("show_rubric")),
        "questions_count": bool(request.text("questions_count")),
        "late_attempts": "best" if request.text("late_attempts") == "best" else "latest",
    }
    change_settings(request.course, request.text("zone"), chosen, request.who)
    return {}
