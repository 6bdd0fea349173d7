"""The corpora that ship with the course. Credit and terms are in data/README.md."""

import functools
import gzip
import json
from pathlib import Path
from typing import Literal

import pandas as pd

DATA = Path(__file__).parents[1] / "data"


def load_loans() -> pd.DataFrame:
    """Fifteen loan applications, from Bing Liu's *Web Data Mining*.

    Columns `age`, `has_job`, `own_house`, `credit_rating` and the class, `approved`.
    Every value is a string, "true" and "false" included.
    """
    return pd.read_csv(DATA / "loans.csv", dtype=str)


def load_polarity() -> pd.DataFrame:
    """10,662 snippets of film reviews (Pang and Lee, 2005; CC BY 4.0).

    Columns `text` and `label`. The 5,331 "pos" rows come first and the 5,331 "neg" rows after
    them, so shuffle before you split.
    """
    return table("polarity").copy()


def load_reuters(split: Literal["train", "test"] = "train") -> pd.DataFrame:
    """News stories of 1987: Reuters-21578, Distribution 1.0 (ApteMod). For research use only.

    "train" has 7,769 stories and "test" 3,019, oldest first. Columns `id`, `text` and `topics`,
    a list of one or more of the 90 categories.
    """
    if split not in ("train", "test"):
        raise ValueError(f"split must be 'train' or 'test', not {split!r}")
    stories = table(f"reuters-{split}")
    return stories.assign(topics=stories["topics"].map(list))  # lists of the caller's own


@functools.cache
def table(name: str) -> pd.DataFrame:
    return pd.DataFrame(json.loads(gzip.decompress((DATA / f"{name}.json.gz").read_bytes())))
