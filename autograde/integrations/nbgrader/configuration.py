"""Make nbgrader's commands and Formgrader's buttons use this grader and its feedback pages.

A course's nbgrader_config.py calls `configure`. What our grader can't take is handled as
nbgrader always handles it.
"""

from pathlib import Path

from traitlets.config import Config


def configure(c: Config, config_file: str) -> None:
    # Steps are named, not imported: JupyterLab and every nbgrader command read this configuration.
    steps = "autograde.integrations.nbgrader.steps"
    if "root" not in c.CourseDirectory:
        c.CourseDirectory.root = str(Path(config_file).resolve().parent)
    c.Autograde.sanitize_preprocessors = [f"{steps}.Sanitize"]
    c.Autograde.autograde_preprocessors = [f"{steps}.Grade"]
    c.GenerateAssignment.preprocessors = [f"{steps}.Generate"]
    c.GenerateFeedback.exporter_class = "autograde.integrations.nbgrader.exporter.FeedbackExporter"
