"""How common each feature and each whole passage is."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from autograde.reports.similarity.works import Passage, Work

UNSEEN = 4  # imagined classmates, who keep a small class from making everything look rare
LONG_CODE, LONG_PROSE = 130, 25  # features: about 25 lines of code, or a long sentence
NEARLY_ALL = 0.85


class Census:
    """Works that have one `origin` count once."""

    def __init__(self, origins: Mapping[Work, Hashable]) -> None:
        numbers: dict[Hashable, int] = {}
        self.origin = {work: numbers.setdefault(its, len(numbers)) for work, its in origins.items()}
        self.size = max(len({self.origin[work] for work in origins if work.passages}), 2)
        self._holders = defaultdict[str | frozenset[str], set[int]](set)
        for work, origin in self.origin.items():
            for feature in work.features:
                self._holders[feature].add(origin)
            for passage in work.passages:
                self._holders[passage.features].add(origin)
        # Near 1 for what only a pair has in a large class, and near 0 for what most have.
        self._weight = {
            each: 1 / (1 + 8 * (max(len(its) - 2, 0) + 0.5) / (self.size - 2 + UNSEEN))
            for each, its in self._holders.items()
        }

    def weight(self, features: Iterable[str]) -> float:
        return math.fsum(map(self._weight.__getitem__, features))

    def holders(self, passage: Passage, shared: frozenset[str], pair: Iterable[Work]) -> set[int]:
        """Those with the whole passage, if the pair both have; else with its rarest shared part."""
        same = self._holders[passage.features]
        if all(self.origin[work] in same for work in pair):
            return same
        return self._holders[min(shared, key=lambda each: (len(self._holders[each]), each))]


def authors(works: Sequence[Work]) -> dict[Work, Hashable]:
    return {work: work.group or work for work in works}


def origins(works: Sequence[Work]) -> dict[Work, Hashable]:
    """As `authors`, but a text too long to be written twice has one origin, however many have it.

    Otherwise the solutions, handed in by half the class, would pass for the usual answer.
    """
    found, solutions = authors(works), [work for work in works if work.source == "solutions"]
    telling = [_code(work) for work in solutions if len(_code(work)) >= LONG_CODE] + [
        passage.features
        for work in solutions
        for passage in work.passages
        if passage.kind == "prose" and len(passage.features) >= LONG_PROSE
    ]
    first: dict[frozenset[str], Hashable] = {}
    for work in (work for work in works if work.source != "solutions"):
        if any(len(each & work.features) >= NEARLY_ALL * len(each) for each in telling):
            found[work] = ("solutions",)
        elif len(code := _code(work)) >= LONG_CODE:
            found[work] = first.setdefault(code, found[work])
    return found


def _code(work: Work) -> frozenset[str]:
    return frozenset().union(*(each.features for each in work.passages if each.kind == "code"))
