"""Refuse a misspelt name in nbgrader_config.py, which traitlets would pass over in silence.

The file may configure other tools too. So a name that we don't know is refused only if it is close
to one that we do.
"""

import contextlib
import difflib
import importlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from traitlets.config import Config, Configurable
from traitlets.config.loader import LazyConfigValue

from autograde.common.digests import digest_of
from autograde.common.errors import CourseError
from autograde.course.settings import CONFIG, TextcatCourse
from autograde.grading.limits import TextcatLimits
from autograde.late import PerDay

OURS = {kind.__name__: kind for kind in (TextcatCourse, TextcatLimits, PerDay)}
# What most courses have. To know the others takes seconds of imports.
USUAL = {
    "AssignLatePenalties": "plugin_class",
    "Autograde": "autograde_preprocessors sanitize_preprocessors",
    "CourseDirectory": "course_id db_url root",
    "Exchange": "root",
    "ExchangeFactory": "collect release_assignment release_feedback",
    "Execute": "kernel_name timeout",
    "ExportApp": "plugin_class",
    "FormgradeExtension": "debug",
    "GenerateAssignment": "preprocessors",
    "GenerateFeedback": "exporter_class",
    "NbGraderAPI": "timezone",
    "Validator": "",
}
LIBRARIES = (
    "nbgrader.apps nbgrader.auth nbgrader.exchange nbgrader.plugins nbgrader.validator "
    "nbgrader.server_extensions.formgrader.formgrader nbconvert.exporters nbconvert.preprocessors"
)
# nbgrader still reads these, and moves them to their new names.
OUTDATED = {
    *("NbGrader", "BaseApp"),
    *("NbGraderConfig", "BasicConfig", "Assign", "AssignApp", "Feedback", "FeedbackApp"),
    *("BaseNbGraderApp", "BaseNbConvertApp", "TransferApp", "DisplayAutoGrades"),
    *("ExchangeRelease", "ExchangeFetch", "ReleaseApp", "FetchApp"),
}
ALIKE = 0.8


def check_setting_names(config: Config, cache: Path) -> None:
    """Raise an error for the first name that looks like a mistake."""
    unusual = sorted({name for name in _names_in(config) if not _is_usual(*name)})
    receipt = cache / "settings" / digest_of(unusual)[:32]
    if not unusual or receipt.exists():
        return
    known = _known_settings(config)
    for section, name in unusual:
        meant = _what_was_meant(section, name, known)
        if meant:
            written = ".".join(filter(None, ["c", section, name]))
            raise CourseError(f"{written} in {CONFIG} is not a setting. {meant}")
    with contextlib.suppress(OSError):  # it only saves time
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def _names_in(config: Config, section: str = "") -> Iterator[tuple[str, str]]:
    """Yield each setting's name, with that of the innermost section that holds it."""
    for key, value in config.items():
        if isinstance(value, Config):
            if value and section and not _is_usual(section, ""):
                yield section, ""
            yield from _names_in(value, key)
        elif not isinstance(value, LazyConfigValue) or value.to_dict():
            yield section, key
        else:  # `c.textcatCourse.x = 1` sets an attribute, as a section starts with a capital
            yield from ((key, name) for name in vars(value) if not name.startswith("_"))


def _is_usual(section: str, name: str) -> bool:
    if section in OURS:
        return name in OURS[section].class_trait_names(config=True)
    return section in USUAL and name in ("", *USUAL[section].split())


def _known_settings(config: Config) -> dict[str, set[str]]:
    """Return the names that each class takes, with those that only its subclasses do."""
    modules = LIBRARIES.split()
    for section in config.values():
        for name, value in section.items() if isinstance(section, Config) else []:
            if name.endswith("_class") and isinstance(value, str):
                modules.append(value.rpartition(".")[0])
    for module in modules:
        with contextlib.suppress(ImportError, ValueError):  # whoever needs it will say so
            importlib.import_module(module)
    known = defaultdict[str, set[str]](set)
    waiting: list[type[Configurable]] = [Configurable]
    while waiting:
        kind = waiting.pop()
        waiting += kind.__subclasses__()
        names = kind.class_trait_names(config=True)
        for parent in kind.__mro__:
            if issubclass(parent, Configurable):
                known[parent.__name__].update(names)
    return {name: names for name, names in known.items() if "Configurable" not in name}


def _what_was_meant(section: str, name: str, known: dict[str, set[str]]) -> str:
    """Return a sentence with the nearest right name, or "" if this one may well be right."""
    if name in known.get(section, ()) or section in OUTDATED or (not name and section in known):
        return ""
    homes = [home for home, kind in OURS.items() if name in kind.class_trait_names(config=True)]
    if name == "timezone":
        homes = ["NbGraderAPI"]
    if section in known:
        near = _nearest(name, known[section], 0.6 if section in OURS else ALIKE)
        if homes or near:
            return f"Is it c.{homes[0]}.{name}?" if homes else f"Is it c.{section}.{near}?"
        return f"Choose from: {', '.join(sorted(known[section]))}." if section in OURS else ""
    # A section that is near a known one, and has a setting of that one, is a misspelling of it.
    fitting = [each for each, names in known.items() if not name or _nearest(name, names, ALIKE)]
    near = _nearest(section, fitting, ALIKE)
    if near:
        return (
            f"Is it c.{near}.{_nearest(name, known[near], ALIKE)}?" if name else f"Is it c.{near}?"
        )
    if homes and ("_" in name or not section or section.lower().startswith("textcat")):
        return f"Is it c.{homes[0]}.{name}?"
    return f"Our sections are {', '.join(OURS)}." if section.lower().startswith("textcat") else ""


def _nearest(name: str, names: Iterable[str], cutoff: float) -> str:
    by_lower_case = {each.lower(): each for each in names}
    found = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[found[0]] if found else ""
