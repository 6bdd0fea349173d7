"""Read a user's own labelled texts, from a table or from a folder per class."""

import csv
import io
import os
from collections import Counter
from pathlib import Path

import pandas as pd

from textcat_utils.corpora.corpus_files import labelled_files, refuse_other_formats
from textcat_utils.message import Message

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
MAX_MEGABYTES = 500
HEADER_WITHIN = 20  # lines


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
    Raises ValueError, with the cause, rather than guess or drop a row.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(
            f"There is no file or folder {path.absolute()}: check the spelling, or put it beside "
            "the notebook."
        )
    rows = (
        _from_folders(path, encoding) if path.is_dir() else _from_table(path, text, label, encoding)
    )
    if not any(text.strip() for text, _ in rows):
        raise ValueError(
            f"{path} holds no texts: give a table, or a folder of one folder per class."
        )
    spellings = Counter(label for _, label in rows).most_common()
    usual = {label.casefold(): label for label, _ in reversed(spellings)}
    corpus = pd.DataFrame(
        [(text, usual[label.casefold()]) for text, label in rows], columns=["text", "label"]
    )
    _mention_rival_labels(corpus)
    return corpus


def _mention_rival_labels(corpus: pd.DataFrame) -> None:
    """It may be meant, so it is no error. But removing repeated texts would settle it unseen."""
    pairs = corpus.drop_duplicates()
    rivals = pairs[pairs.duplicated("text", keep=False)]
    if count := rivals["text"].nunique():
        text = rivals["text"].iloc[0]
        labels = " and ".join(rivals["label"][rivals["text"] == text])
        start = " ".join(text.split())
        Message(
            "waiting",
            f"{count} {'text is' if count == 1 else 'texts are'} filed under more than one label.",
            [
                f'"{start[:60]}{"…" * (len(start) > 60)}" is under {labels}: give each text one '
                "label in your data, or removing repeated texts will keep only its first."
            ],
        ).show()


def _read(path: Path, encoding: str) -> str:
    refuse_other_formats(path)
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise ValueError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB: use a sample.")
    try:
        return path.read_text(encoding)
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding.removesuffix('-sig')} text: save it as UTF-8, or give "
            'load_corpus its encoding, such as encoding="cp1252" or "utf-16".'
        ) from error
    except LookupError as error:
        raise ValueError(f'There is no encoding "{encoding}": try "utf-8" or "cp1252".') from error


def _from_folders(root: Path, encoding: str) -> list[tuple[str, str]]:
    return [(_read(file, encoding), label) for file, label in labelled_files(root)]


def _from_table(
    path: Path, text: str | int, label: str | int, encoding: str
) -> list[tuple[str, str]]:
    lines = io.StringIO(_read(path, encoding)).readlines()
    if not lines:
        return []
    if isinstance(text, int) and isinstance(label, int):
        first = next((line for line in lines if line.strip()), "")
        separator = "\t" if "\t" in first else _comma_or_semicolon(first)
        start, columns, width = 0, (text, label), len(_split(first, separator))
        if max(columns) >= width:
            raise ValueError(f"{path} has no column {max(columns)}: positions count from 0.")
    else:
        separator, start, names = _find_header(path, lines, str(text), str(label))
        columns = names.index(str(text).casefold()), names.index(str(label).casefold())
        width = len(names)
    rows = []
    for number, fields in _records(path, lines, start, separator, width):
        if not any(field.strip() for field in fields):
            continue
        if len(fields) <= max(columns) or any(field.strip() for field in fields[width:]):
            raise ValueError(
                f"{path}, line {number}: {len(fields)} fields where {width} were expected, so put "
                f"any text that holds {SEPARATORS[separator]} or line breaks in double quotes."
            )
        if not fields[columns[1]].strip():
            raise ValueError(
                f"{path}, line {number}: the label is empty, so fill it in or delete the row."
            )
        rows.append((fields[columns[0]], fields[columns[1]].strip()))
    return rows


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])


def _comma_or_semicolon(line: str) -> str:
    fitting = [separator for separator in ",;" if len(_split(line, separator)) > 1]
    if len(fitting) > 1:
        raise ValueError("Commas and semicolons could both be the separator: add a header row.")
    return fitting[0] if fitting else ","


def _find_header(path: Path, lines: list[str], *wanted: str) -> tuple[str, int, list[str]]:
    """The separator, the index of the first data line and the column names. Skips title rows."""
    for index, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            names = [name.strip().casefold() for name in _split(line, separator)]
            if all(name.casefold() in names for name in wanted):
                for name in wanted:
                    if names.count(name.casefold()) > 1:
                        raise ValueError(f"{path} has two columns called '{name}': rename one.")
                return separator, index + 1, names
    first = next((line.strip()[:100] for line in lines if line.strip()), "")
    raise ValueError(
        f"{path} has no header row with the columns '{wanted[0]}' and '{wanted[1]}' (it begins "
        f'{first!r}): name its columns, as in text="message", label="topic", or if it has no '
        "header give their positions, as in text=1, label=0."
    )


def _records(
    path: Path, lines: list[str], start: int, separator: str, width: int
) -> list[tuple[int, list[str]]]:
    """Each record with its line number."""
    body = lines[start:]
    if separator == "\t" and all(line.count("\t") == width - 1 for line in body if line.strip()):
        # Every line is a whole row, so no quote can open a field that runs on to the next.
        rows = (line.rstrip("\n").split("\t") for line in body)
        return [(start + n, list(map(_unquoted, row))) for n, row in enumerate(rows, 1)]
    csv.field_size_limit(MAX_MEGABYTES * 2**20)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    records, number = [], start + 1
    try:
        for fields in reader:
            spanned = lines[number - 1 : start + reader.line_num]
            if separator == "\t" and sum(line.count("\t") == width - 1 for line in spanned) > 1:
                raise csv.Error("it runs over several rows")
            records.append((number, fields))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {number}: a double quote is not closed, or not doubled ({error}), so "
            'put the whole text in quotes and write each quote inside it as "".'
        ) from error
    return records


def _unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting, and leave any other quotes as they are."""
    inside = field[1:-1]
    quoted = len(field) > 1 and field[0] == field[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if quoted else field
