"""How a long job tells the terminal or the desk how far it has come."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[int, int], None]  # called with how many are done, and of how many
Element = TypeVar("Element")


def unwatched(done: int, total: int) -> None:
    """Show no progress."""


def reporting(items: Collection[Element], progress: Progress) -> Iterator[Element]:
    for done, item in enumerate(items):
        progress(done, len(items))
        yield item
