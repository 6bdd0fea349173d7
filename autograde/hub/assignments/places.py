"""What we add to nbgrader's exchange, and where. Both sides read this.

nbgrader returns feedback under a name made from a secret in the submission. Each student also has
a standing secret, their key, for what belongs to no submission.
"""

from pathlib import Path

from nbgrader.utils import notebook_hash

DATES = "dates.json"
SECRET = "submission_secret.txt"


def personal(exchange: Path) -> Path:
    """Beside the exchange, as anyone can write in that."""
    return exchange.with_name(f"{exchange.name}-personal")


def key_file(exchange: Path, login: str) -> Path:
    return personal(exchange) / f"{login}.key"


def message_file(exchange: Path, login: str) -> Path:
    """The hub's last message to them."""
    return personal(exchange) / f"{login}.message"


def read_text(path: Path) -> str:
    """Empty if it can't be read."""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(1_000_000)
    except OSError:
        return ""


def page_file(course: Path, secret: str, name: str) -> Path:
    """`course` is its folder in the exchange. Students can't list the one that this is in."""
    return course / "feedback" / f"{notebook_hash(secret=secret, notebook_id=name)}.html"


def by_hand_file(course: Path, key: str, lesson: str, notebook: str) -> Path:
    return page_file(course, key, f"{lesson}/{notebook}")


def extensions_file(course: Path, key: str) -> Path:
    return page_file(course, key, DATES).with_suffix(".json")
