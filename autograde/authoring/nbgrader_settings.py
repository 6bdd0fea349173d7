"""nbgrader's settings for releasing and running a notebook: those that we follow, and the rest."""

from collections.abc import Iterator
from typing import Any

from traitlets.config import Config

SKIP_TAG = "skip-execution"
# From the most general to the most particular, which has the last word.
EXECUTING = ("NotebookClient", "ExecutePreprocessor", "Execute")
FOLLOWED = {"timeout", "skip_cells_with_tag"}
# These change no mark, or have the effect here that they have in nbgrader.
HARMLESS = {
    *("allow_errors", "allow_error_names", "interrupt_on_timeout", "error_on_timeout"),
    *("startup_timeout", "iopub_timeout", "raise_on_iopub_timeout", "shell_timeout_interval"),
    *("shutdown_kernel", "store_widget_state", "record_timing", "coalesce_streams"),
    *("execute_retries", "display_data_priority", "ipython_hist_file"),
}
OUR_STEPS = "autograde.nbgrader_plugin.steps."
# What stands between two marker lines, nbgrader's step that removes it, and that step's settings.
REGIONS = {
    "SOLUTION": ("ClearSolutions", "solution"),
    "HIDDEN TESTS": ("ClearHiddenTests", "test"),
    "MARK SCHEME": ("ClearMarkScheme", "mark_scheme"),
}


def markers_of(region: str, config: Config) -> tuple[str, str]:
    """Return the BEGIN and END markers of one of `REGIONS`, as the course spells them."""
    step, name = REGIONS[region]
    settings = config.get(step, {})
    return (
        settings.get(f"begin_{name}_delimeter", f"BEGIN {region}"),
        settings.get(f"end_{name}_delimeter", f"END {region}"),
    )


def _section(config: Config, *names: str) -> dict[str, Any]:
    """Return the settings of one step, which may be given for all converters or for `Autograde`."""
    found: dict[str, Any] = {}
    for holder in (config, config.get("Autograde", {})):
        for name in names:
            found |= holder.get(name, {})
    return found


def cell_timeout(config: Config) -> float | None:
    """Return the seconds that the course gives nbgrader for a cell, or None if it sets none."""
    settings = _section(config, *EXECUTING)
    if "timeout" not in settings:
        return None
    seconds = settings["timeout"]
    return float(seconds) if isinstance(seconds, int | float) and seconds > 0 else float("inf")


def skipping_tag(config: Config) -> str:
    return str(_section(config, *EXECUTING).get("skip_cells_with_tag", SKIP_TAG))


def ignored_stderr(config: Config) -> str:
    """Return a pattern for the stderr that fails no test, or "" if all does."""
    settings = _section(config, "IgnorePattern")
    return str(settings.get("pattern", "")) if settings.get("enabled") else ""


def settings_not_followed(config: Config) -> Iterator[str]:
    """Yield each setting that would change nbgrader's marks or releases, and not ours."""
    for name, value in _section(config, *EXECUTING).items():
        if name not in FOLLOWED | HARMLESS and (name, value) != ("kernel_name", "python3"):
            yield f"c.Execute.{name}"
    for section in ("BaseConverter", "Autograde"):
        for name in ("pre_convert_hook", "post_convert_hook", "preprocessors"):
            if config.get(section, {}).get(name):
                yield f"c.{section}.{name}"
    for section, name in (
        ("Autograde", "sanitize_preprocessors"),
        ("Autograde", "autograde_preprocessors"),
        ("GenerateAssignment", "preprocessors"),
    ):
        steps = config.get(section, {}).get(name, [])
        if not isinstance(steps, list) or any(
            not str(step).startswith(OUR_STEPS) for step in steps
        ):
            yield f"c.{section}.{name}"
    for step in ("SaveAutoGrades", "AssignLatePenalties"):
        if _section(config, step).get("enabled") is False:
            yield f"c.{step}.enabled"
