"""Make nbgrader's commands and Formgrader's buttons use this grader and its feedback pages.

A course's nbgrader_config.py calls `configure`. What our grader can't take is handled as
nbgrader always handles it.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader


def configure(c: Config, config_file: str) -> None:
    # Steps are named, not imported: JupyterLab and every nbgrader command read this configuration.
    steps = "autograde.nbgrader_plugin.steps"
    if "root" not in c.CourseDirectory:
        c.CourseDirectory.root = str(Path(config_file).resolve().parent)
    root = Path(c.CourseDirectory.root).resolve()
    if "db_url" not in c.CourseDirectory and {"?", "%"} & set(str(root)):
        c.CourseDirectory.db_url = _quoted_address(root / "gradebook.db")
    if "kernel_name" not in c.Validator.Execute and _all_in_python(root):
        c.Validator.Execute.kernel_name = "python3"  # whichever kernel the notebook was saved with
    c.Autograde.sanitize_preprocessors = [f"{steps}.Sanitize"]
    c.Autograde.autograde_preprocessors = [f"{steps}.Grade"]
    c.GenerateAssignment.preprocessors = [f"{steps}.Generate"]
    c.GenerateFeedback.exporter_class = "autograde.nbgrader_plugin.exporter.FeedbackExporter"
    # These give way to another kind of exchange or export, in the course or on the machine.
    others = [c, *_machines_settings(Path(config_file).name)]
    if not any("release_assignment" in each.get("ExchangeFactory", {}) for each in others):
        c.ExchangeFactory.release_assignment = f"{__name__}.release_assignment.ReleaseAssignment"
    if not any("plugin_class" in each.get("ExportApp", {}) for each in others):
        c.ExportApp.plugin_class = f"{__name__}.marks_export.MarksExport"


def _machines_settings(name: str) -> Iterator[Config]:
    for folder in jupyter_config_path():
        path = Path(folder, name)
        if path.is_file() and __name__.encode() not in path.read_bytes():  # or it would call us
            yield PyFileConfigLoader(name, folder).load_config()


def _quoted_address(file: Path) -> str:
    """Return a gradebook's address. nbgrader's own would be cut short at a `?`."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=file.as_uri(), query={"uri": "true"}).render_as_string()


def _all_in_python(root: Path) -> bool:
    other = re.compile(rb'"language": "(?![Pp]ython")')
    masters = filter(lambda path: os.access(path, os.R_OK), root.glob("source/*/*.ipynb"))
    return not any(other.search(path.read_bytes()) for path in masters)
