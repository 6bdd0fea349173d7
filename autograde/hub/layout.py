"""Where a hub keeps things: in a folder beside the course, and nowhere else."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Layout:
    course: Path

    @property
    def account(self) -> str:
        """Owns the course, and runs Formgrader."""
        return f"{self.course.name.lower()}-grader"

    @property
    def root(self) -> Path:
        return self.course.with_name(f"{self.course.name}-hub")

    @property
    def environment(self) -> Path:
        """The kit and the libraries. Everyone can read it."""
        return self.root / "env"

    @property
    def python(self) -> Path:
        return self.environment / "bin" / "python"

    @property
    def student_config(self) -> Path:
        return self.root / "student"

    @property
    def grader(self) -> Path:
        """`autograde`, the commands that use it, and Formgrader's settings. Closed to students."""
        return self.root / "grader"

    @property
    def exchange(self) -> Path:
        return self.root / "exchange"

    @property
    def homes(self) -> Path:
        return self.root / "home"

    @property
    def private(self) -> Path:
        """JupyterHub's own files, the roster and the passwords. Root's alone."""
        return self.root / "private"

    @property
    def passwords(self) -> Path:
        return self.private / "passwords.csv"

    @property
    def roster(self) -> Path:
        return self.private / "roster.json"

    @property
    def hub_config(self) -> Path:
        return self.private / "jupyterhub_config.py"

    @property
    def site_config(self) -> Path:
        return self.private / "site_config.py"

    @property
    def search_path(self) -> str:
        return f"{self.environment / 'bin'}:/usr/local/bin:/usr/bin:/bin"

    @property
    def grader_variables(self) -> dict[str, str]:
        return {
            "PATH": f"{self.grader / 'bin'}:{self.search_path}",
            "PYTHONPATH": str(self.grader / "lib"),
            "JUPYTER_CONFIG_PATH": str(self.grader / "config"),
        }


class InnerPorts(NamedTuple):
    hub: int
    proxy: int
    formgrader: int


def inner_ports(public: int) -> InnerPorts:
    """On loopback. Only root may use those below 1024, and Formgrader is not root."""
    base = public if public >= 1024 else public + 8000
    return InnerPorts(base + 1, base + 2, base + 3)
