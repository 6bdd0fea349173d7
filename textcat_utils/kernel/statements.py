"""Which global names each statement of a cell reads and sets, found without running it."""

import ast
import dis
import functools
import re
import warnings
from dataclasses import dataclass
from types import CodeType

DEFINITION = re.compile(r"^(?:(?:def|class)\s+(\w+)|(\w+(?:\s*,\s*\w+)*)\s*=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    text: str  # without comments or layout
    last_line: int
    reads: frozenset[str]  # before it sets them
    sets: frozenset[str]
    is_import: bool


@functools.lru_cache(maxsize=512)
def statements(source: str) -> tuple[Statement, ...]:
    """None at all, if the cell has a syntax error."""
    from IPython.core.inputtransformer2 import TransformerManager

    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)  # these run their body as it is
    try:
        with warnings.catch_warnings(action="ignore"):
            return tuple(
                map(_statement, ast.parse(TransformerManager().transform_cell(source)).body)
            )
    except Exception:  # besides SyntaxError, odd text can trip the tokenizer in many ways
        return ()


def names_set(source: str) -> set[str]:
    """For a cell with a syntax error, those that it looks meant to set."""
    if parsed := statements(source):
        return {name for statement in parsed for name in statement.sets}
    return set(re.findall(r"\w+", " ".join(map(" ".join, DEFINITION.findall(source)))))


def names_needed(source: str) -> set[str]:
    """Those that the cell takes from other cells."""
    needed: set[str] = set()
    for statement in reversed(statements(source)):
        needed = needed - statement.sets | statement.reads
    return needed


def _statement(node: ast.stmt) -> Statement:
    code = compile(ast.Module([node], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    reads, sets = set(), set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            sets.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in sets:
            reads.add(step.argval)
    return Statement(
        ast.unparse(node),
        node.end_lineno or node.lineno,
        frozenset(reads | _read_inside(code) - sets),
        frozenset(sets),
        isinstance(node, ast.Import | ast.ImportFrom),
    )


def _read_inside(code: CodeType) -> set[str]:
    names = set()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= {s.argval for s in dis.get_instructions(inner) if s.opname == "LOAD_GLOBAL"}
            names |= _read_inside(inner)
    return names
