"""Weigh what two works share by how unlikely they were to share it by chance.

A passage that both have counts for log2(1 / chance) bits. The chance is the share of the others who
have it too. Where nobody does, it falls with the passage's length. The bits add up over the
notebook, and passages that differ count against. docs/testing.md has the measured results.
"""

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograde.common.digests import digest_of
from autograde.reports.similarity.census import UNSEEN, Census, authors, origins
from autograde.reports.similarity.works import Passage, Work

BITS_A_FEATURE = {"code": 0.4, "comment": 0.7, "prose": 1.1, "result": 5.0}  # if it is rare
LEAST_SHARED = {"code": 0.6, "comment": 0.3, "prose": 0.4, "result": 0.5}  # of a passage
LONGEST_CODE = 0.55  # what its length counts for, as any one answer may be from a textbook
SHARES_COPIED = (0.2, 0.6, 0.95)  # of a notebook's answers: a few, most, or all
RING = 4  # others who may have the very same matches without making them common
# Each work is weighed against a few others, found by its rarest features. So time is linear.
CLUES, HOLDERS_A_CLUE, CANDIDATES, COMBINED = 60, 12, 6, 12


@dataclass(frozen=True)
class Match:
    passage: Passage  # of either work
    shared: frozenset[str]
    likeness: float  # from 0, for barely alike, to 1
    fresh: frozenset[str]  # what of `shared` is in no longer match
    bits: float = 0
    others: int = 0  # who have it too. A group counts once


@dataclass(frozen=True)
class SimilarPair:
    work: Work  # a student's
    other: Work
    matches: list[Match]  # the strongest first
    bits: float

    @functools.cached_property
    def key(self) -> str:
        """Return a digest of the two authors and what they share. It changes if they share more."""
        shared = sorted(self.work.features & self.other.features)
        return digest_of(sorted([self.work.id, self.other.id]), shared)[:32]


def find_pairs(works: Sequence[Work]) -> list[SimilarPair]:
    """Those worth a look, the strongest first."""
    census, pairs, explained = Census(origins(works)), [], {}
    # The more classmates there are, the closer the closest comes by chance.
    needed = 4 + 1.15 * math.log2(max(census.size - 1, UNSEEN))
    for solutions in (work for work in works if work.source == "solutions"):
        for work in (work for work in works if work.source == "student"):
            # A model answer is the likeliest of all to be met honestly.
            if (pair := _weighed(census, work, solutions)).bits > max(needed, 8):
                pairs.append(pair)
                explained[work] = solutions.features
    for work, other in _candidates([work for work in works if work.source != "solutions"]):
        # Two who both have the solutions are a pair only for what else they share.
        known = explained[work] if work in explained and other in explained else frozenset()
        if (pair := _weighed(census, work, other, known)).bits > needed:
            pairs.append(pair)
    people = Census(authors(works))
    pairs.sort(key=lambda pair: (-pair.bits, pair.work.id, pair.other.id))
    return [_with_others(pair, people) for pair in pairs]


def _with_others(pair: SimilarPair, people: Census) -> SimilarPair:
    def counted(match: Match) -> Match:
        holders = people.holders(match.passage, match.shared, (pair.work, pair.other))
        return replace(match, others=len(holders) - 2)

    return replace(pair, matches=sorted(map(counted, pair.matches), key=lambda each: -each.bits))


def _weighed(
    census: Census, work: Work, other: Work, known: frozenset[str] = frozenset()
) -> SimilarPair:
    """Either may be the copy, with more added to it. So it is seen from both sides."""
    sides = []
    for first, second in ((work, other), (other, work)):
        matches, differing = _matches(census, first, second, known)
        matches = matches and _with_bits(census, matches, (work, other))
        sides.append(SimilarPair(work, other, matches, _combined(matches, differing)))
    return max(sides, key=lambda pair: pair.bits)


def _matches(
    census: Census, work: Work, other: Work, known: frozenset[str]
) -> tuple[list[Match], int]:
    """The passages of `work` that `other` has too, and how many of its answers differ."""
    matches, differing, counted = [], 0, known
    for passage in sorted(work.passages, key=lambda each: -len(each.features)):
        shared, least = passage.features & other.features, LEAST_SHARED[passage.kind]
        likeness = (census.weight(shared) / census.weight(passage.features) - least) / (1 - least)
        if likeness <= 0:
            differing += passage.kind == "code" and len(passage.features) > 10
        elif fresh := shared - counted:
            counted |= fresh
            matches.append(Match(passage, shared, likeness, fresh))
    return matches, differing


def _with_bits(census: Census, matches: list[Match], pair: tuple[Work, Work]) -> list[Match]:
    own = len({census.origin[work] for work in pair})
    holders = [census.holders(match.passage, match.shared, pair) for match in matches]
    # A few who pass one notebook round must not vouch for one another.
    few = min(map(len, holders)) <= 20 * RING
    ring = len(set.intersection(*sorted(holders, key=len))) - own if few else 0
    ring = ring if ring <= min(RING, census.size / 3) else 0
    code = (match for match in matches if match.passage.kind == "code")
    longest = max(code, key=lambda match: census.weight(match.fresh), default=None)
    weighed = []
    for match, its in zip(matches, holders):
        length = BITS_A_FEATURE[match.passage.kind] * census.weight(match.fresh) * match.likeness
        length *= LONGEST_CODE if match is longest else 1
        chance = len(its) - own - ring + UNSEEN * 2 ** -min(length, 60)
        chance /= census.size - own - ring + UNSEEN
        # Two answers made from one pattern are little more evidence than one.
        share = match.likeness * min(1, 2 * len(match.fresh) / len(match.shared))
        weighed.append(replace(match, bits=min(-math.log2(chance) * share, 3 * length + 2)))
    return weighed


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


def _candidates(works: list[Work]) -> list[tuple[Work, Work]]:
    index, clues, author = defaultdict[object, list[int]](list), [], authors(works)
    for number, work in enumerate(works):
        # In a large class every answer may be common, and only their combination rare.
        longest = sorted((each.features for each in work.passages), key=len)[-COMBINED:]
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
        # What only a group has would use up its members' clues.
        apart = (its for its in shared if any(author[works[n]] != author[work] for n in its))
        for holders in sorted(apart, key=len)[:CLUES]:
            votes.update(n for n in holders[:HOLDERS_A_CLUE] if author[works[n]] != author[work])
        for n, _ in votes.most_common(CANDIDATES):
            found.add((n, number) if works[n].source == "student" and n < number else (number, n))
    return [(works[first], works[second]) for first, second in sorted(found)]
