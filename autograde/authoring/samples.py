"""Real text for cases. The corpora are loaded once, and must not be changed in place."""

import functools
import re

import pandas as pd
from numpy.random import Generator

from textcat_utils import load_loans, load_polarity, load_reuters

__all__ = ["loans", "polarity", "reuters", "snippets", "stories", "words"]

loans = functools.cache(load_loans)
polarity = functools.cache(load_polarity)
reuters = functools.cache(load_reuters)


def words(text: str) -> list[str]:
    return re.findall("[a-z]{2,}", text.lower())


def snippets(rng: Generator, count: int) -> pd.DataFrame:
    """Film-review snippets, drawn at random."""
    return polarity().sample(count, random_state=rng)


def stories(rng: Generator, topic: str, inside: int, outside: int) -> tuple[list[str], list[bool]]:
    """Reuters training stories inside and outside a topic, shuffled, and which are inside."""
    corpus = reuters()
    in_topic = corpus["topics"].map(lambda topics: topic in topics)
    parts = [
        corpus[in_topic].sample(inside, random_state=rng),
        corpus[~in_topic].sample(outside, random_state=rng),
    ]
    drawn = pd.concat(parts).sample(frac=1, random_state=rng)
    return drawn["text"].tolist(), in_topic[drawn.index].tolist()
