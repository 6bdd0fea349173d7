"""Read labelled texts from a CSV or TSV file, without losing or cutting any of them."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from textcat_utils.corpora.corpus_files import MAX_MEGABYTES, note

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
QUOTES = {'"': "double", "'": "single"}
HEADER_WITHIN = 20  # lines

Record = tuple[int, list[str]]  # a line's number, and the fields of the row that starts there


@dataclass
class TableLayout:
    separator: str
    quote: str
    start: int  # the index of the first line of data
    names: list[str]  # of the columns. In a file with no header, all are empty
    text: int
    label: int


def table_rows(
    path: Path, content: str, text: str | int, label: str | int
) -> list[tuple[str, str]]:
    """Return each row's text and label. The two columns are given by name or by position."""
    lines = io.StringIO(content).readlines()
    if not lines:
        return []
    if str(text).casefold() == str(label).casefold():
        raise ValueError(f"`text` and `label` are both {text!r}: give two different columns.")
    if isinstance(text, int) and isinstance(label, int):
        layout = _without_header(path, lines, text, label)
    else:
        layout = _with_header(path, lines, str(text), str(label))
    records = [row for row in _records(path, lines, layout) if any(map(str.strip, row[1]))]
    _refuse_misfits(path, records, layout)
    _mention_doubts(lines, records, layout)
    return [(fields[layout.text], fields[layout.label].strip()) for _, fields in records]


def _split(line: str, separator: str, quote: str = '"') -> list[str]:
    rows = csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)
    csv.field_size_limit(MAX_MEGABYTES * 2**20)
    return next(rows, [])


def _without_header(path: Path, lines: list[str], text: int, label: int) -> TableLayout:
    first = next((line for line in lines if line.strip()), "")
    quote = "'" if any(_has_single_quotes(lines, each) for each in SEPARATORS) else '"'
    fitting = [each for each in SEPARATORS if len(_split(first, each, quote)) > 1]
    if "\t" not in first and len(fitting) > 1:
        raise ValueError("Commas and semicolons could both be the separator: add a header row.")
    separator = "\t" if "\t" in first else next(iter(fitting), ",")
    width = len(_split(first, separator, quote))
    for position in (text, label):
        if not -width <= position < width:
            raise ValueError(f"{path} has no column {position}: positions count from 0.")
    return TableLayout(separator, quote, 0, [""] * width, text % width, label % width)


def _with_header(path: Path, lines: list[str], text: str, label: str) -> TableLayout:
    """Find the header row, which may be below a title."""
    wanted = [text.casefold(), label.casefold()]
    for index, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            names = [name.strip(" '\n").casefold() for name in _split(line, separator)]
            if not all(name in names for name in wanted):
                continue
            for name in (text, label):
                if names.count(name.casefold()) > 1:
                    raise ValueError(f"{path} has two columns called '{name}': rename one.")
            quote = "'" if _has_single_quotes(lines[index:], separator) else '"'
            return TableLayout(separator, quote, index + 1, names, *map(names.index, wanted))
    first = next((line.strip()[:100] for line in lines if line.strip()), "")
    raise ValueError(
        f"{path} has no header row with the columns '{text}' and '{label}' (it begins "
        f'{first!r}): name its columns, as in text="message", label="topic", or if it has no '
        "header give their positions, as in text=1, label=0."
    )


def _has_single_quotes(lines: list[str], separator: str) -> bool:
    """Say whether `'` is the file's quote, and is not just a character in its texts."""
    options = {"delimiter": separator, "skipinitialspace": True, "strict": True}

    def even_rows(quote: str) -> list[list[str]]:
        try:
            rows = [row for row in csv.reader(lines, quotechar=quote, **options) if any(row)]  # type: ignore[arg-type]
        except csv.Error:
            return []
        return rows if len(set(map(len, rows))) == 1 and len(rows[0]) > 1 else []

    csv.field_size_limit(MAX_MEGABYTES * 2**20)
    if not any(line.startswith("'") or f"{separator}'" in line.replace(" ", "") for line in lines):
        return False
    if not (single := even_rows("'")):
        return False
    if not (double := even_rows('"')):
        return len(single) > 1
    # Both ways fit. It is the quote if a whole column has it, with or without that column's name.
    columns = zip(*(double[1:] or double))
    return any(all(len(f) > 1 and f[0] == f[-1] == "'" for f in column) for column in columns)


def _records(path: Path, lines: list[str], layout: TableLayout) -> list[Record]:
    start, separator, quote, gaps = (
        layout.start,
        layout.separator,
        layout.quote,
        len(layout.names) - 1,
    )
    body = lines[start:]
    if separator == "\t" and all(line.count("\t") == gaps for line in body if line.strip()):
        # Every line is a whole row, so no quote can open a field that runs on to the next.
        rows = (line.rstrip("\n").split("\t") for line in body)
        return [(start + n, [_unquoted(f, quote) for f in row]) for n, row in enumerate(rows, 1)]
    reader = csv.reader(
        body, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    records, number = [], start + 1
    try:
        for fields in reader:
            spanned = lines[number - 1 : start + reader.line_num]
            if separator == "\t" and sum(line.count("\t") == gaps for line in spanned) > 1:
                raise csv.Error("it runs over several rows")
            records.append((number, fields))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {number}: a {QUOTES[quote]} quote is not closed, or not doubled "
            f"({error}), so put the whole text in quotes and write each quote inside it as "
            f"{quote * 2}."
        ) from error
    return records


def _unquoted(field: str, quote: str) -> str:
    """Undo a spreadsheet's quoting, and leave any other quotes as they are."""
    inside = field[1:-1]
    is_quoted = len(field) > 1 and field[0] == field[-1] == quote
    if is_quoted and quote not in inside.replace(quote * 2, ""):
        return inside.replace(quote * 2, quote)
    return field


def _refuse_misfits(path: Path, records: list[Record], layout: TableLayout) -> None:
    """Refuse a row with no label, or one whose text may have spilt into the next column."""
    width, after = len(layout.names), layout.text + 1
    advice = f"put any text that holds {SEPARATORS[layout.separator]} or line breaks in quotes"
    spilt: list[int] = []
    whole: list[int] = []
    for number, fields in records:
        if len(fields) <= max(layout.text, layout.label) or any(map(str.strip, fields[width:])):
            if any(field.startswith("'") for field in fields):
                advice += " (inside single quotes, write each ' as '')"
            raise ValueError(
                f"{path}, line {number}: {len(fields)} fields where {width} were expected, so "
                f"{advice}."
            )
        if not fields[layout.label].strip():
            raise ValueError(
                f"{path}, line {number}: the label is empty, so fill it in or delete the row."
            )
        unnamed = [f for n, f in enumerate(fields[:width]) if n >= after and not layout.names[n]]
        used = int(layout.label >= after and not layout.names[layout.label])
        (spilt if sum(bool(f.strip()) for f in unnamed) > used else whole).append(number)
    if spilt and whole:  # a column that every row fills is simply another column
        raise ValueError(
            f"{path}, line {spilt[0]}: the text may go on in a column with no name, so {advice}, "
            "or name that column in a header row to leave it out."
        )


def _mention_doubts(lines: list[str], records: list[Record], layout: TableLayout) -> None:
    """Say where the file may not mean what we took it to mean."""
    labels = {fields[layout.label].strip() for _, fields in records}

    def is_a_row(line: str) -> bool:
        fields = line.split(layout.separator)
        position = layout.label if layout.label < layout.text else layout.label - len(layout.names)
        return len(fields) >= len(layout.names) and fields[position].strip("\"' \n") in labels

    if above := [
        n for n, line in enumerate(lines[: max(layout.start - 1, 0)], 1) if is_a_row(line)
    ]:
        note(
            f"Line {above[0]} looks like a text, and is left out.",
            f"It is above the header row. Move the header (line {layout.start}) to the top.",
        )
    for number, fields in records:
        if "\n" in fields[layout.text] and is_a_row(
            lines[number - 1 + (layout.label < layout.text)]
        ):
            note(
                f"The text that starts on line {number} seems to hold other rows.",
                "If it does, a quote in that line is not closed.",
            )
            break
    named = max((n for n, name in enumerate(layout.names, 1) if name), default=0)
    short = [number for number, fields in records if len(fields) < named]
    if short and len(short) < len(records):
        note(
            f"Line {short[0]} has fewer fields than other rows.",
            f"If those rows have {SEPARATORS[layout.separator]} in a text without quotes, that "
            "text has been cut. Put it in quotes.",
        )
