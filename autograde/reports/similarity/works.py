"""What is compared: each author's own texts, less whatever the lesson gave them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from autograde.grading.intake.matching import FENCED
from autograde.reports.similarity.passages import Kind, cut, word_spans

Source = Literal["student", "solutions", "earlier"]


@dataclass(frozen=True, slots=True)
class Text:
    """A cell, a file or a wrong result."""

    title: str
    source: str
    kind: Kind


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A function, a cell's other code or its comments, a written answer, or a wrong result."""

    text: Text
    kind: Kind
    features: frozenset[str]


@dataclass(eq=False)
class Work:
    id: str
    source: Source
    passages: list[Passage]
    name: str = ""
    group: str = ""
    features: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.features = frozenset().union(*(passage.features for passage in self.passages))


class Given:
    """All that students were handed."""

    def __init__(self, texts: Iterable[Text]) -> None:
        self.sources = {text.source: text.kind for text in texts}
        self.features: set[str] = set()
        for source, kind in self.sources.items():
            # Given code may come back as a comment, and code in a question as an answer.
            codes = [source] if kind == "code" else FENCED.findall(source)
            passages = [spans for code in codes for _, spans in cut(code.strip("\n"), "code")]
            for spans in (word_spans(source), *passages):
                self.features.update(*(span.features for span in spans))

    def own_passages(self, texts: Iterable[Text]) -> list[Passage]:
        """A function that was pasted twice counts once."""
        found: dict[frozenset[str], Passage] = {}
        for text in texts:
            for kind, spans in [] if text.source in self.sources else cut(text.source, text.kind):
                features = frozenset().union(*(span.features for span in spans)) - self.features
                if features:
                    found.setdefault(features, Passage(text, kind, features))
        return list(found.values())
