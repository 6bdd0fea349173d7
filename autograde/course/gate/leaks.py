"""Tell whether a text holds enough of something withheld to be a leak, and not a coincidence.

Lengths here count characters without spaces. An honest lesson shares short lines with its
answers, and may give a faulty draft of one, so its own cells are judged more leniently than the
files beside it.
"""

import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import ahocorasick

from autograde.course.gate.withheld import Withheld

SHORTEST_LINE = 10  # a shorter one is no evidence
# A file leaks if it has half of an answer's lines, within these bounds.
LEAST_IN_FILE, ENOUGH_IN_FILE = 24, 80
# Or if it has a whole answer to its own lesson, with the line that says what it answers.
LEAST_WITH_LEAD = 14
# A cell leaks if it has a whole solution of this length, or half of a model answer.
LEAST_CODE_IN_CELL = 50
LEAST_PROSE_IN_CELL, ENOUGH_PROSE_IN_CELL = 60, 200

# NUL goes too, so that UTF-16 reads as ASCII.
LAYOUT = (string.whitespace + "\0\"'#\\").encode()
SYMBOLS = LAYOUT + string.punctuation.encode()
PLAIN_ANSWER = re.compile(r"""\w+ *= *(-?\d|["']|True|False)|assert """)
IMPORT = re.compile(r"\s*(import \w|from [\w.]+ import )")


def _letters(content: bytes) -> str:
    """Keep only letters and digits, which are the same in Markdown, HTML and a PDF."""
    return content.lower().translate(None, SYMBOLS).decode("latin-1")


def _compact(content: bytes) -> str:
    """Keep the operators too, as a faulty draft may differ from the answer by one sign."""
    return content.translate(None, LAYOUT).decode("latin-1")


def letters_of(text: str) -> str:
    return _letters(text.encode(errors="replace"))


def _compact_of(text: str) -> str:
    return _compact(text.encode(errors="replace"))


def lines_of(text: str, is_code: bool) -> set[str]:
    """Return the letters of each line of code, or of each sentence."""
    if is_code:
        lines = [line for line in text.splitlines() if not IMPORT.match(line)]
        lines = [part for line in lines for part in line.split("  # ")]
    else:
        lines = re.split(r"\n|(?<=[.?!:])\s", text)
    return set(map(letters_of, lines)) - {""}


def _long_lines(item: Withheld) -> set[str]:
    return {line for line in lines_of(item.text, item.is_code) if len(line) >= SHORTEST_LINE}


def _needed(lines: Iterable[str], least: int, enough: int) -> float:
    return min(enough, max(least, sum(map(len, lines)) / 2))


def _spellings(region: str) -> set[str]:
    """Return code as it is, and without its comments."""
    return {_compact_of(region), _compact_of(re.sub(r"(?m)(^\s*|  )#.*", "", region))} - {""}


def _whole_solutions(item: Withheld) -> Iterator[str]:
    for region in item.cell.regions if item.cell and item.is_code else []:
        without_imports = [line for line in region.splitlines() if not IMPORT.match(line)]
        if len(_compact_of("".join(without_imports))) >= LEAST_CODE_IN_CELL:
            yield from (each for each in _spellings(region) if len(each) >= LEAST_CODE_IN_CELL)


def _solutions_with_leads(item: Withheld) -> Iterator[str]:
    """Yield short answers with what they answer: a function's first line, or a variable's name."""
    if not (item.cell and item.is_code):
        return
    for region, above in zip(item.cell.regions, item.cell.leads):
        above = [line for line in above if line.strip()]
        definitions = [line for line in above if line.lstrip().startswith("def ")]
        plain = filter(PLAIN_ANSWER.match, region.splitlines())
        found = [_compact_of(line.partition("  #")[0]) for line in plain]
        for lead in above[-1:] + definitions[-1:]:
            found += [_compact_of(lead) + spelling for spelling in _spellings(region)]
        yield from (each for each in found if len(each) >= LEAST_WITH_LEAD)


def leak_in_cell(source: str, withheld: Iterable[Withheld], *, is_test: bool) -> Withheld | None:
    """Find what a cell of a student's notebook gives away of that lesson's own answers."""
    compact, letters = _compact_of(source), letters_of(source)
    for item in withheld:
        if not item.cell or (is_test and not item.cell.labels.get("solution")):
            continue  # a hidden test may well repeat a visible one
        if any(solution in compact for solution in _whole_solutions(item)):
            return item
        if not item.is_code:
            lines = _long_lines(item)
            found = sum(len(line) for line in lines if line in letters)
            if found >= _needed(lines, LEAST_PROSE_IN_CELL, ENOUGH_PROSE_IN_CELL):
                return item
    return None


class FileMatcher:
    """Looks for all that is withheld in one pass over a file.

    `shown` is the text that students get anyway. `own` are the lessons that the file goes with.
    """

    def __init__(self, withheld: Sequence[Withheld], shown: str, own: Collection[str]) -> None:
        self.withheld = withheld
        self.needed: list[float] = []
        self.by_line = defaultdict[str, list[int]](list)
        self.by_solution: dict[str, int] = {}
        shown_letters, shown_compact = letters_of(shown), _compact_of(shown)
        for number, item in enumerate(withheld):
            lines = [line for line in _long_lines(item) if line not in shown_letters]
            self.needed.append(_needed(lines, LEAST_IN_FILE, ENOUGH_IN_FILE))
            for line in lines:
                self.by_line[line].append(number)
            solutions = list(_whole_solutions(item))
            if item.lesson in own:
                solutions += _solutions_with_leads(item)
            self.by_solution |= {each: number for each in solutions if each not in shown_compact}
        self.lines, self.solutions = _automaton(self.by_line), _automaton(self.by_solution)

    def leak_in(self, content: bytes) -> Withheld | None:
        for solution in _found(self.solutions, _compact(content)):
            return self.withheld[self.by_solution[solution]]
        lengths = defaultdict[int, int](int)
        for line in sorted(_found(self.lines, _letters(content))):
            for number in self.by_line[line]:
                lengths[number] += len(line)
                if lengths[number] >= self.needed[number]:
                    return self.withheld[number]
        return None


def _automaton(needles: Iterable[str]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for needle in needles:
        automaton.add_word(needle, needle)
    automaton.make_automaton()
    return automaton


def _found(automaton: ahocorasick.Automaton, text: str) -> set[str]:
    return {needle for _, needle in automaton.iter(text)} if len(automaton) else set()
