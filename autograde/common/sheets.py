"""Read a CSV file as spreadsheets and people save it, and write it back with a few cells changed.

sheet = read_sheet(path, ["login", "username"])
login = sheet.require("login", "username")
for row in sheet.rows:
    print(sheet.where(row), row[login])
"""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import webencodings

from autograde.common.errors import CourseError
from autograde.common.files import MEGABYTE

MAX_MB = 20
SEPARATORS = ",;\t|"
TOP_ROWS = 30  # the headings are looked for in this many
TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # "1,000": a thousand, or one
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d+)?")
RESAVE = 'Open it in your spreadsheet and save it as "CSV UTF-8".'


@dataclass(frozen=True)
class Row:
    line: int  # where it starts in the file, from 1
    cells: tuple[str, ...]  # without the spaces around them
    text: str  # as saved, with its line ending

    def __getitem__(self, column: int | None) -> str:
        """Return a cell, or "" if the row stops short or the sheet has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: list[Row]  # below the header, less the blank ones
    padding: list[Row]  # titles and blank rows
    separator: str
    encoding: str
    byte_order_mark: bytes

    def where(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    def column(self, *names: str) -> int | None:
        """Find the column headed by the first of `names` that is here, in any case or spacing."""
        for name in names:
            found = [i for i, cell in enumerate(self.header.cells) if fold(cell) == fold(name)]
            if len(found) > 1:
                raise CourseError(
                    f"{self.where(self.header)}: {len(found)} columns are headed '{name}'. "
                    "Keep one of them."
                )
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        if (column := self.column(*names)) is None:
            raise _no_heading(self.where(self.header), names, self.header)
        return column

    def number(self, row: Row, column: int | None) -> float | None:
        """Read a cell's number, with a decimal point or comma. Return None for an empty cell."""
        if not (text := row[column]):
            return None
        if (number := read_number(text)) is None:
            raise CourseError(f"{self.where(row)}: {text!r} is not a number. Write it like 12.5.")
        grouped = TWO_READINGS.fullmatch(text)
        if grouped and grouped[1] != self.decimal_mark:
            raise CourseError(
                f"{self.where(row)}: the '{grouped[1]}' in {text!r} may mark thousands or "
                "decimals. Write it with no thousands mark and at most two decimals."
            )
        return number

    @functools.cached_property
    def decimal_mark(self) -> str:
        """Return the decimal mark of the sheet's numbers, or else the one for its separator."""
        return self.decimal_mark_in_use or ("," if self.separator == ";" else ".")

    @functools.cached_property
    def decimal_mark_in_use(self) -> str:
        """Return the decimal mark of the sheet's numbers, or "" if no cell shows it."""
        cells = (cell for row in self.rows for cell in row.cells)
        numbers = (re.fullmatch(r"-?\d+([.,])(\d{1,2}|\d{4,})", cell) for cell in cells)
        marks = Counter(number[1] for number in numbers if number)
        return marks.most_common(1)[0][0] if marks else ""

    def without_padding(self) -> Self:
        return replace(self, padding=[])

    def to_bytes(self, changes: Mapping[tuple[Row, int], str | float] | None = None) -> bytes:
        """Return the file with new values at (row, column). Every other byte is as it was."""
        by_line: dict[int, dict[int, str]] = {}
        for (row, column), value in (changes or {}).items():
            by_line.setdefault(row.line, {})[column] = self._saved_form(value)
        rows = sorted([*self.padding, self.header, *self.rows], key=lambda row: row.line)
        text = "".join(
            self._rewrite(row, by_line[row.line]) if row.line in by_line else row.text
            for row in rows
        )
        return self.byte_order_mark + text.encode(self.encoding)

    def _saved_form(self, value: str | float) -> str:
        text = cell_text(value)
        if not isinstance(value, str):
            text = text.replace(".", self.decimal_mark)
        quoted = any(character in text for character in f'"\r\n{self.separator}')
        return '"' + text.replace('"', '""') + '"' if quoted else text

    def _rewrite(self, row: Row, new: dict[int, str]) -> str:
        """Replace some cells of a row. The csv module would quote the others in its own way."""
        body, separator = row.text.rstrip("\r\n"), re.escape(self.separator)
        cell = rf'( *"(?:[^"]|"")*"|[^{separator}]*){separator}'
        cells = re.findall(cell, body + self.separator)
        cells += [""] * (max(new) + 1 - len(cells))
        joined = self.separator.join(new.get(i, old) for i, old in enumerate(cells))
        return joined + row.text[len(body) :]


def read_sheet(path: Path, headings: Sequence[str] = ()) -> Sheet:
    """Read a CSV file as a spreadsheet or an LMS saves it.

    The header is the row near the top with the most of `headings`, and must have one of them. With
    no `headings`, it is the first row that is mostly filled.
    """
    with path.open("rb") as file:
        data = file.read(MAX_MB * MEGABYTE + 1)
    if len(data) > MAX_MB * MEGABYTE:
        raise CourseError(
            f"{path} is over {MAX_MB} MB, the limit for a sheet. Is it the right one?"
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook or an archive, not a CSV file. {RESAVE}")
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CourseError(f"{path}, line {line}: the text is not UTF-8. {RESAVE}") from None
    if "\0" in text:
        raise CourseError(f"{path} is not UTF-8 text. {RESAVE}")
    lines = io.StringIO(text, newline="").readlines()
    separator = max(SEPARATORS, key=lambda separator: _fit(lines, separator, headings))
    rows = _parse(path, lines, separator)
    header = _find_header(path, [row for row in rows if any(row.cells)][:TOP_ROWS], headings)
    body, padding = list[Row](), list[Row]()
    for row in rows:
        if row is not header:
            (body if row.line > header.line and any(row.cells) else padding).append(row)
    for row in body:
        if any(row.cells[len(header.cells) :]):
            raise CourseError(
                f"{path}, line {row.line}: there are more cells than headings. Put quotes around "
                f"any value that holds {separator!r}, or give every column a heading."
            )
    codec = encoding.codec_info.name
    mark = data[: len(data) - len(text.encode(codec))]
    return Sheet(path, header, body, padding, separator, codec, mark)


def read_number(text: str) -> float | None:
    """As any locale writes it, or None. A lone point or comma is read as the decimal mark, so
    the caller must settle what matches TWO_READINGS."""
    if not TWO_READINGS.fullmatch(text) and (grouped := GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    plain = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text)
    return float(text.replace(",", ".")) if plain else None


def fold(text: str) -> str:
    """Letters and digits only, in lower case and without accents: for comparing typed names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def cell_text(value: str | float | None) -> str:
    """Return a cell's text. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_bytes(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell_text, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def _matches(cells: Sequence[str], headings: Sequence[str]) -> int:
    # Where `fold` drops another separator, "Last;name" must not pass for one heading.
    whole = (cell for cell in cells if set(cell.strip()).isdisjoint(SEPARATORS))
    return len(set(map(fold, whole)) & set(map(fold, headings)))


def _fit(lines: list[str], separator: str, headings: Sequence[str]) -> tuple[int, int, int]:
    """Rate a separator. The right one shows the headings, and cuts most rows to one width."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        top = list(itertools.islice(filter(any, reader), TOP_ROWS))
    except csv.Error:
        return 0, 0, 0
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
    return max((_matches(cells, headings) for cells in top), default=0), rows, width


def _parse(path: Path, lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, start = [], 0
    try:
        for cells in reader:
            text = "".join(lines[start : reader.line_num])
            rows.append(Row(start + 1, tuple(cell.strip() for cell in cells), text))
            start = reader.line_num
    except csv.Error as error:
        raise CourseError(
            f"{path}, line {start + 1}: a quotation mark is unclosed or out of place ({error}). "
            "Mend that line."
        ) from None
    return rows


def _find_header(path: Path, top: list[Row], headings: Sequence[str]) -> Row:
    if not top:
        raise CourseError(f"{path} is empty. It needs a row of headings, then a row per student.")
    filled = {row.line: sum(map(bool, row.cells)) for row in top}
    first_full = next(row for row in top if filled[row.line] > max(filled.values()) / 2)
    if not headings:
        return first_full
    header = max(top, key=lambda row: (_matches(row.cells, headings), filled[row.line]))
    if not _matches(header.cells, headings):
        raise _no_heading(str(path), headings, first_full)
    return header


def _no_heading(place: str, names: Sequence[str], header: Row) -> CourseError:
    wanted = " or ".join(f"'{name}'" for name in names)
    found = ", ".join(repr(cell[:40]) for cell in header.cells[:12] if cell)
    return CourseError(
        f"{place}: no column is headed {wanted}. The headings seem to be {found}. "
        "Check that this is the right file, or add the heading."
    )
