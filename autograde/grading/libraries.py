"""Which library functions a notebook's answer relies on. `check` reads code in the same way."""

from collections.abc import Collection, Iterable

from autograde.grading.names import parse_cell
from textcat_utils.checking.libraries import first_match, used_in

__all__ = ["first_match", "libraries_used"]


def libraries_used(sources: Iterable[str], names: Iterable[str], skip: Collection[str]) -> set[str]:
    return used_in(filter(None, map(parse_cell, sources)), names, skip)
