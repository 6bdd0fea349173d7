"""Show and change the course's settings."""

from autograde.actions import configuring
from autograde.actions.configuring import CommonSettings, DatesKeep
from autograde.common import times
from autograde.course.people.penalties import late_policy
from autograde.desk.handler import Reply, Request, ask, tell

DATES_KEEP: dict[str, DatesKeep] = {"clock": "clock", "moment": "moment"}


def settings(request: Request) -> Reply:
    return request.page(
        "settings.html",
        places=times.places(),
        now=configuring.common_settings(request.course),
        policy=late_policy(request.course),
    )


def save_settings(request: Request) -> Reply:
    wanted = CommonSettings(
        zone=request.text("zone"),
        late=request.text("late"),
        percent=request.number("percent") or 0.0,
        grace_minutes=request.number("grace_minutes") or 0.0,
        late_attempts="best" if request.text("late_attempts") == "best" else "latest",
        show_rubric=bool(request.text("show_rubric")),
        questions_count=bool(request.text("questions_count")),
    )
    try:
        result = configuring.change_settings(
            request.course,
            wanted,
            request.text("seen"),
            request.who,
            dates_keep=DATES_KEEP.get(request.text("dates_keep"), ""),
            agreed=int(request.number("agreed") or 0),
        )
    except configuring.DatesAreSetError as question:
        return ask(
            str(question),
            {
                "Keep their clock times": {"dates_keep": "clock"},
                "Keep their moments": {"dates_keep": "moment"},
            },
        )
    except configuring.TotalsWouldChangeError as question:
        return ask(str(question), {"Change them": {"agreed": question.count}})
    return tell(result)
