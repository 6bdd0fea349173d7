"""Let right answers stand in for a student's wrong ones, for follow-through credit."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any


def stand_ins(sources: list[str], names: list[str]) -> dict[str, Any]:
    """The values of `names` after running `sources`, apart from anything that a student wrote."""
    namespace: dict[str, Any] = {"__name__": "stand_in"}
    for source in sources:
        with contextlib.suppress(Exception):  # some are blank, and run for their imports
            exec(source, namespace)
    return {name: namespace[name] for name in names if name in namespace}


@contextlib.contextmanager
def showing(namespace: dict[str, Any], content: Mapping[str, Any]) -> Iterator[None]:
    """Make `namespace` hold `content` for a while. In place, since functions refer to it."""
    before = dict(namespace)
    namespace.clear()
    namespace.update(content)
    try:
        yield
    finally:
        namespace.clear()
        namespace.update(before)
