"""Times and zones, as people type them and as other systems write them. Nothing is guessed.

nbgrader stores a time as UTC with no zone.
"""

import difflib
import functools
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import dateutil.parser

from autograde.common.errors import CourseError
from autograde.common.front_end import either

EXAMPLE = "2027-02-05 17:00 Europe/Paris"
CLOCK = re.compile(r"\d:\d\d")
ZONE_AT_END = re.compile(
    r"(?:(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|\s)\s*(?:UTC|GMT)??\s*"
    r"(?P<zone>(?![AP]M$)[A-Z][A-Z0-9_/+-]*|[-+]\d\d(?::?\d\d)?)$",
    re.IGNORECASE | re.ASCII,
)
# These never have summer time, though the places that people mean by them do. In the last kind,
# the sign is the reverse of an offset's.
MISLEADING = re.compile(r"EST|MST|GMT|Etc/GMT[-+][1-9]\d?", re.IGNORECASE)


def read_time(text: str, home: Sequence[tzinfo] = (), *, need_clock: bool = False) -> datetime:
    """Read a time, with its zone if the text gives one. A date alone means the end of that day.

    An abbreviation such as CEST is understood only if one of the `home` zones used it then.
    """
    text = re.sub(
        r"(?<=:\d\d) ([A-Z]{3,5}) (\d{4})$", r" \2 \1", text.strip()
    )  # as `date` prints it
    found = ZONE_AT_END.search(text)
    local = _local_time(text[: found.start()] if found else text, text, need_clock)
    if not found:
        return local
    for moment in (local.replace(tzinfo=zone, fold=fold) for zone in home for fold in (0, 1)):
        if moment.tzname() == found["zone"].upper():
            return moment.astimezone(timezone(moment.utcoffset() or timedelta(), found["zone"]))
    if found["zone"].upper() == "GMT":  # clear after one time, though not as the name of a zone
        return local.replace(tzinfo=UTC)
    return local.replace(tzinfo=find_zone(found["zone"]))


def _local_time(part: str, text: str, need_clock: bool) -> datetime:
    advice = f"Write it year first, like '{EXAMPLE}'."
    has_clock = bool(CLOCK.search(part) or re.search(r"\d ?[ap]m\b", part, re.IGNORECASE))
    if re.search(r"(?<![\d:])(1[3-9]|2\d|0?0)(:\d\d){1,2} ?[ap]m", part, re.IGNORECASE):
        raise CourseError(f"{text!r} is not a time: with am or pm, the hour is from 1 to 12.")
    orders = [False] if re.match(r"\d{4}", part) else [False, True]
    clock = (0, 0, 0) if has_clock else (23, 59, 59)
    try:  # two defaults, so that a part of the date that is left out shows as a difference
        readings = {
            dateutil.parser.parse(
                part, default=datetime(*day, *clock), dayfirst=order, tzinfos=_no_zone
            )
            for order in orders
            for day in ((1904, 1, 1), (1908, 3, 3))
        }
    except (ValueError, OverflowError):
        raise CourseError(f"{text!r} is not a time. {advice}") from None
    local = readings.pop()
    stray_hour = not has_clock and (local.hour, local.minute) != clock[:2]
    if readings or stray_hour or not re.search(r"\d{4}", part) or (need_clock and not has_clock):
        raise CourseError(f"{text!r} is not a time that reads in only one way. {advice}")
    if not 1970 < local.year < 3000:
        raise CourseError(f"{text!r} is not a time: the year is out of range.")
    return local


def _no_zone(name: str | None, offset: int | None) -> None:
    """dateutil would take a zone that it doesn't know for none at all."""
    if name or offset is not None:
        raise ValueError("the zone must come last")


def read_deadline(text: str, default_zone: str | None = None) -> datetime:
    """Read a time that needs no guess: it has a zone, and the clocks don't change at it."""
    moment = read_time(text)
    if not moment.tzinfo:
        if not default_zone:
            raise CourseError(
                f"{text!r} has no time zone. Add one, as in '{EXAMPLE}', or set "
                'c.NbGraderAPI.timezone = "Europe/Paris" in the course\'s nbgrader_config.py.'
            )
        moment = moment.replace(tzinfo=find_zone(default_zone))
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise CourseError(
            f"The clocks change in {moment.tzinfo} at {moment:%Y-%m-%d %H:%M}, so that time comes "
            "twice or not at all. Choose another"
            + either(command=", or give an offset such as +01:00 for the zone.", desk=".")
        )
    return moment


def find_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC
    if offset := re.fullmatch(r"([-+][01]\d)(?::?([0-5]\d))?", name):
        return datetime.strptime(offset[1] + (offset[2] or "00"), "%z").tzinfo or UTC
    zones = _zones()
    if name.lower() in zones:
        return ZoneInfo(zones[name.lower()])
    near = [zone for key, zone in zones.items() if key.endswith(f"/{name.lower()}")]
    places = [key for key in zones if "/" in key and not key.startswith("etc/")]
    near += [zones[key] for key in difflib.get_close_matches(name.lower(), places, cutoff=0.8)]
    if name.upper() == "GMT":
        near = ["Europe/London"]
    raise CourseError(
        f"{name!r} is not a time zone that reads in only one way. Give a place such as "
        f"{(near or ['America/New_York'])[0]}, an offset such as +01:00, or UTC."
    )


def places() -> list[str]:
    return ["UTC", *sorted(z for z in _zones().values() if "/" in z and not z.startswith("Etc/"))]


@functools.cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() if not MISLEADING.fullmatch(zone)}


def stored(moment: datetime) -> datetime:
    """Return a time as it is stored, in UTC. One with no zone is taken to be in UTC already."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def now() -> datetime:
    """Return the present time, as it is stored."""
    return stored(datetime.now(UTC))


def local(utc: datetime, zone: tzinfo) -> datetime:
    return utc.replace(tzinfo=UTC).astimezone(zone)


def shown(utc: datetime, zone: tzinfo) -> str:
    moment = local(utc, zone)
    return moment.strftime(f"%a %Y-%m-%d %H:%M{':%S' if moment.second else ''} %Z")
