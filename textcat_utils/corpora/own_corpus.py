"""Read a user's own labelled texts, from a table or from a folder per class."""

import os
import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd

from textcat_utils.corpora.corpus_files import labelled_files, note, read_text
from textcat_utils.corpora.corpus_table import table_rows

MOST_NAMED = 5  # labels, in one message
FEW_TEXTS = 10  # below this, a corpus is only a trial, and its classes may be of any size


def load_corpus(
    path: str | os.PathLike[str],
    *,
    text: str | int = "text",
    label: str | int = "label",
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Your own texts, as a DataFrame with the columns `text` and `label`, both strings.

    `path` is one of:

    - a CSV or TSV file. `text` and `label` name its columns, in any letter case. For a file with
      no header row, give the columns' positions instead, counting from 0;
    - a folder with a sub-folder per class and a file per text.

    Labels that differ only in letter case are one class, under their commonest spelling.
    A text with several labels keeps a row for each, and a note says so.
    No text is left out or cut without a note, or a ValueError that names the cause.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(
            f"There is no file or folder {path.absolute()}: check the spelling, or put it beside "
            "the notebook."
        )
    if path.is_dir():
        rows = [(read_text(file, encoding), name) for file, name in labelled_files(path)]
    else:
        rows = table_rows(path, read_text(path, encoding), text, label)
    if not any(text.strip() for text, _ in rows):
        raise ValueError(
            f"{path} holds no texts: give a table, or a folder of one folder per class."
        )
    _refuse_swapped_columns(path, rows)
    spellings = Counter(label for _, label in rows).most_common()
    usual = {_plain(label): label for label, _ in reversed(spellings)}
    corpus = pd.DataFrame(
        [(text, usual[_plain(label)]) for text, label in rows], columns=["text", "label"]
    )
    _mention_rival_labels(corpus)
    _mention_single_texts(corpus)
    return corpus


def _plain(label: str) -> str:
    """Remove the differences of letter case, and of how an accent is stored."""
    return unicodedata.normalize("NFKC", label).casefold()


def _refuse_swapped_columns(path: Path, rows: list[tuple[str, str]]) -> None:
    texts, labels = map(set, zip(*rows))
    if len(rows) >= FEW_TEXTS and len(labels) > max(len(rows) / 2, 2 * len(texts)):
        raise ValueError(
            f"{path} would have {len(labels):,} different labels, such as {_short(rows[0][1])}, "
            f"and only {len(texts):,} different texts: swap `text` and `label`."
        )


def _mention_rival_labels(corpus: pd.DataFrame) -> None:
    """Point out a text with several labels, which removing repeated texts would settle unseen."""
    pairs = corpus.drop_duplicates()
    rivals = pairs[pairs.duplicated("text", keep=False)]
    if count := rivals["text"].nunique():
        text = rivals["text"].iloc[0]
        labels = _listed(rivals["label"][rivals["text"] == text].tolist())
        note(
            f"{count} {'text is' if count == 1 else 'texts are'} filed under more than one label.",
            f"{_short(text)} is under {labels}: give each text one label in your data, or removing "
            "repeated texts will keep only its first.",
        )


def _mention_single_texts(corpus: pd.DataFrame) -> None:
    sizes = corpus.drop_duplicates()["label"].value_counts()
    single = sizes.index[sizes == 1].tolist()
    if single and len(corpus) >= FEW_TEXTS:
        note(
            f"{len(single):,} {'class has' if len(single) == 1 else 'classes have'} only one "
            f"text: {_listed(single)}.",
            "One text can't be in both a training set and a test set. If the label is not a typing "
            "mistake, add texts to its class, or merge the class with another.",
        )


def _short(text: str) -> str:
    start = " ".join(text.split())
    return f'"{start[:60]}{"…" * (len(start) > 60)}"'


def _listed(labels: list[str]) -> str:
    named = [_short(label)[1:-1] for label in labels[:MOST_NAMED]]
    if len(labels) > MOST_NAMED:
        named.append(f"{len(labels) - MOST_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
