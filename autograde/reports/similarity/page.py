"""The page of pairs worth a look, side by side with what they share marked."""

import functools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from autograde.reports.rendering import clip, render
from autograde.reports.similarity.comparison import Comparison
from autograde.reports.similarity.evidence import Match, SimilarPair
from autograde.reports.similarity.passages import cut
from autograde.reports.similarity.works import Text, Work

SHOWN = 200  # pairs side by side. Any more are only named, so that a browser can open the page
Pieces = list[tuple[str, bool]]  # a text in order, each part with whether it is shared


@dataclass(frozen=True)
class PairRow:
    """A cell of one work, beside the cell of the other that has most of it."""

    text: Text
    matches: list[Match]
    left: Pieces
    right: Pieces


def page_of(found: Comparison) -> str:
    """Return the whole page, which needs no other file."""
    return render("similar.html", **page_values(found))


def page_values(found: Comparison) -> dict[str, object]:
    """Return what the template needs, and so one that extends it."""
    rows = functools.partial(_rows, given=found.given.features)
    return {"found": found, "rows": rows, "shown": SHOWN, "first": next(iter(found.pairs), None)}


def _rows(pair: SimilarPair, given: Collection[str]) -> list[PairRow]:
    beside = defaultdict[tuple[Text, Text], list[Match]](list)
    for match in pair.matches:
        left, right = (_text_with(match, work) for work in (pair.work, pair.other))
        beside[left, right].append(match)
    return [
        PairRow(left, matches, _marked(left, shared, given), _marked(right, shared, given))
        for (left, right), matches in beside.items()
        for shared in [frozenset[str]().union(*(match.shared for match in matches))]
    ]


def _text_with(match: Match, work: Work) -> Text:
    fullest = max(work.passages, key=lambda p: (len(p.features & match.shared), -len(p.features)))
    return fullest.text


def _marked(text: Text, shared: frozenset[str], given: Collection[str]) -> Pieces:
    marked = bytearray(len(text.source))
    for span in (span for _, spans in cut(text.source, text.kind) for span in spans):
        own = [feature in shared for feature in span.features if feature not in given]
        if 2 * sum(own) > len(own):
            marked[span.start : span.end] = b"\1" * (span.end - span.start)
    letters = zip(clip(text.source), marked)
    return [
        ("".join(letter for letter, _ in run), bool(is_shared))
        for is_shared, run in groupby(letters, key=lambda each: each[1])
    ]
