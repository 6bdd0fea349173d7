"""Weigh what two works share by how unlikely they were to share it by chance.

A passage that both have counts for log2(1 / chance) bits. The chance is the share of the others who
have it too. Where nobody does, it falls with the passage's length. The bits add up over the
notebook, and passages that differ count against. docs/similarity.md has the figures.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograde.reports.similarity.works import Passage, Work

BITS_A_FEATURE = {"code": 0.4, "comment": 0.7, "prose": 0.8, "result": 5.0}  # if it is rare
LEAST_SHARED = {"code": 0.6, "comment": 0.3, "prose": 0.4, "result": 0.5}  # of a passage
UNSEEN = 4  # imagined classmates, who keep a small class from making everything look rare
CAUTION = 5.0  # bits to spare, beyond those that the number of comparisons uses up
SHARES_COPIED = (0.2, 0.6, 0.95)  # of a notebook's answers: a few, most, or all
LONGEST_CODE = 0.55  # what its length counts for, as any one answer may be from a textbook
RING = 4  # others who may have the very same matches without making them common
# Each work is weighed against a few others, found by its rarest features. So time is linear.
CLUES, HOLDERS_A_CLUE, CANDIDATES, COMBINED = 60, 12, 6, 12


@dataclass(frozen=True)
class Match:
    passage: Passage
    shared: frozenset[str]
    others: int  # who have its rarest shared part too; a group counts once
    bits: float


@dataclass(frozen=True)
class Pair:
    work: Work  # a student's
    other: Work
    matches: list[Match]  # passages of `work`, the strongest first
    margin: float  # bits beyond what it takes to be listed


def find_pairs(works: Sequence[Work]) -> list[Pair]:
    """Those worth a look, the strongest first."""
    census = Census(works)
    students = [work for work in works if work.source == "student"]
    pairs, explained = [], {}
    for solutions in (work for work in works if work.source == "solutions"):
        for work in students:
            if pair := census.weigh(work, solutions):
                pairs.append(pair)
                explained[work] = solutions.features
    for work, other in _candidates([w for w in works if w.source != "solutions"], census):
        # Two who both have the solutions are a pair only for what else they share.
        known = explained[work] if work in explained and other in explained else frozenset()
        if pair := census.weigh(work, other, known):
            pairs.append(pair)
    return sorted(pairs, key=lambda pair: (-pair.margin, pair.work.id, pair.other.id))


class Census:
    """Who has each feature and each whole passage. The members of a group are one author."""

    def __init__(self, works: Sequence[Work]) -> None:
        authors: dict[object, int] = {}
        self.author = {w: authors.setdefault(w.group or w, len(authors)) for w in works}
        self.size = len({self.author[work] for work in works if work.passages})
        self.holders = defaultdict[str | frozenset[str], set[int]](set)
        for work, author in self.author.items():
            for feature in work.features:
                self.holders[feature].add(author)
            for passage in work.passages:
                self.holders[passage.features].add(author)
        self.weight = {each: self._weight(len(its)) for each, its in self.holders.items()}

    def _weight(self, holders: int) -> float:
        """Near 1 for what only a pair has in a large class, and near 0 for what most have."""
        return 1 / (1 + 8 * (max(holders - 2, 0) + 0.5) / (self.size - 2 + UNSEEN))

    def total(self, features: Iterable[str]) -> float:
        return math.fsum(map(self.weight.__getitem__, features))

    def weigh(self, work: Work, other: Work, known: frozenset[str] = frozenset()) -> Pair | None:
        """Either may be the copy, with more added to it. So it is seen from both sides."""
        comparisons = 1 if other.source == "solutions" else max(self.size - 1, 1)
        needed = CAUTION + math.log2(max(comparisons, UNSEEN))
        sides = [self._one_side(work, other, known), self._one_side(other, work, known)]
        margin = max(bits for bits, _ in sides) - needed
        return Pair(work, other, max(sides, key=lambda s: s[0])[1], margin) if margin > 0 else None

    def _one_side(
        self, work: Work, other: Work, known: frozenset[str]
    ) -> tuple[float, list[Match]]:
        found, differing, counted = [], 0, set(known)
        for passage in sorted(work.passages, key=lambda each: -len(each.features)):
            shared = passage.features & other.features
            whole, least = self.total(passage.features), LEAST_SHARED[passage.kind]
            likeness = (self.total(shared) / whole - least) / (1 - least)
            if likeness <= 0:
                differing += passage.kind == "code" and len(passage.features) > 10
            elif fresh := shared - counted:
                counted |= fresh
                holders = self._holders(passage, shared, other)
                found.append((passage, shared, holders, likeness, fresh))
        if not found:
            return 0.0, []
        ring = self._ring([holders for _, _, holders, _, _ in found])
        code = [(self.total(each[-1]), n) for n, each in enumerate(found) if each[0].kind == "code"]
        matches = []
        for number, (passage, shared, holders, likeness, fresh) in enumerate(found):
            others = max(len(holders) - 2, 0)
            novel = BITS_A_FEATURE[passage.kind] * self.total(fresh) * likeness
            novel *= LONGEST_CODE if code and number == max(code)[1] else 1
            chance = (max(others - ring, 0) + UNSEEN * 2 ** -min(novel, 60)) / (
                self.size - 2 - ring + UNSEEN
            )
            # Two answers made from one pattern are little more evidence than one.
            bits = -math.log2(chance) * likeness * min(1, 2 * len(fresh) / len(shared))
            matches.append(Match(passage, shared, others, min(bits, 3 * novel + 2)))
        return _combined(matches, differing), sorted(matches, key=lambda match: -match.bits)

    def _holders(self, passage: Passage, shared: frozenset[str], other: Work) -> set[int]:
        """Those with the whole passage, if it is the same; or else with its rarest shared part."""
        if self.author[other] in (same := self.holders[passage.features]):
            return same
        return self.holders[max(shared, key=lambda each: (self.weight[each], each))]

    def _ring(self, holders: list[set[int]]) -> int:
        """A few who pass one notebook round must not vouch for one another."""
        if min(map(len, holders)) > 20 * RING:
            return 0
        everything = len(set.intersection(*sorted(holders, key=len))) - 2
        return everything if 0 < everything <= min(RING, self.size / 3) else 0


def _combined(matches: list[Match], differing: int) -> float:
    """The log of how much likelier all this is if some answers were shared than if none were."""

    def bits(share: float) -> float:
        gained = (
            math.log2(share * 2**match.bits + 1 - share)
            if match.passage.kind in ("code", "prose")
            else max(match.bits - 1, 0)  # a comment or a result is no answer of its own
            for match in matches
        )
        return sum(gained) + differing * math.log2(1 - share)

    return max(map(bits, SHARES_COPIED))


def _candidates(works: list[Work], census: Census) -> list[tuple[Work, Work]]:
    index, clues = defaultdict[object, list[int]](list), []
    for number, work in enumerate(works):
        # In a large class every answer may be common, and only their combination rare.
        longest = sorted((p.features for p in work.passages), key=len)[-COMBINED:]
        combined = [frozenset(two) for two in itertools.combinations(longest, 2)]
        clues.append([frozenset(longest), *combined, *sorted(work.features)])
        for clue in clues[-1]:
            index[clue].append(number)
    found = set()
    for number, work in enumerate(works):
        if work.source != "student" or not work.passages:
            continue
        votes = Counter[int]()
        shared = [holders for clue in clues[number] if len(holders := index[clue]) > 1]
        for holders in sorted(shared, key=len)[:CLUES]:
            votes.update(holders[:HOLDERS_A_CLUE])
        apart = (
            n for n, _ in votes.most_common() if census.author[works[n]] != census.author[work]
        )
        for n in itertools.islice(apart, CANDIDATES):
            found.add((n, number) if works[n].source == "student" and n < number else (number, n))
    return [(works[first], works[second]) for first, second in sorted(found)]
