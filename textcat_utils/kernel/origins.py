"""How each global name got its value: by which statement, run on which other values.

The same record is kept of what a kernel has run, and worked out for a notebook that is run from
its top. Where the two agree, the kernel's answer is the one that the grader will see.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from textcat_utils.kernel.saved import SavedCell
from textcat_utils.kernel.statements import Statement


@dataclass(frozen=True, eq=False)
class Origin:
    """One run of a statement."""

    statement: Statement
    cell: SavedCell
    inputs: dict[str, "Origin | None"]  # None for a name that no statement had set
    previous: "Origin | None"  # the statement above it in the cell, which had to succeed first
    reads_later: frozenset[str]  # if its value is called. It may be another name's function
    key: str  # the same for the same statement, run on the same inputs


class Origins(dict[str, Origin]):
    """The origin of each name."""

    def run(self, statement: Statement, cell: SavedCell, previous: Origin | None) -> Origin:
        """Record that a statement has run."""
        inputs = {name: self.get(name) for name in sorted(self.reached(statement.reads_now))}
        keys = [(name, origin and origin.key) for name, origin in inputs.items()]
        key = hashlib.sha256(ascii([statement.text, keys]).encode()).hexdigest()
        later = statement.reads_later.union(*(each.reads_later for each in inputs.values() if each))
        origin = Origin(statement, cell, inputs, previous, later, key)
        # `np.append(a, b)` doesn't change NumPy.
        changed = [n for n in statement.changes if n in self and not self[n].statement.is_import]
        for name in [*statement.sets, *changed]:
            self[name] = origin
        for name in statement.deletes:
            self.pop(name, None)
        return origin

    def reached(self, names: Iterable[str]) -> list[str]:
        """Return these names, and then all that calling them would read."""
        found = list(names)
        for name in found:
            if name in self:
                found += sorted(self[name].reads_later.difference(found))
        return found


def with_sources(origins: Iterable[Origin | None]) -> Iterator[Origin]:
    """Yield these runs, and each run that had to succeed before one of them."""
    waiting, seen = list(origins), set()
    for origin in waiting:
        if origin and origin not in seen:
            seen.add(origin)
            yield origin
            waiting += [*origin.inputs.values(), origin.previous]
