"""Which global names each statement of a cell reads and sets, found without running it."""

import ast
import dis
import functools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

DEFINITION = re.compile(r"^(?:(?:def|class)\s+(\w+)|(\w+(?:\s*,\s*\w+)*)\s*=(?!=))", re.MULTILINE)
# The methods that are known to change their object.
CHANGERS = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "fill", "fit", "fit_transform", "set_params"),
}
SETS_UNSEEN = re.compile(r"import \*|\bexec\(|\bglobals\(|_magic\('(run|store|pylab|time)'")
ANY_NAME = "*"
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Statement:
    text: str  # without comments or layout
    last_line: int
    reads_now: frozenset[str]  # as it runs, and before it sets them
    reads_later: frozenset[str]  # when a function that it makes is called
    sets: frozenset[str]
    changes: frozenset[str]  # in place, as `words.append("a")` does
    deletes: frozenset[str]
    may_set: frozenset[str]  # in a way that reading can't follow. It may hold ANY_NAME
    is_import: bool
    is_raise: bool
    is_blank: bool  # a function or a variable as it was handed out, with no answer in it

    @property
    def reads(self) -> frozenset[str]:
        return self.reads_now | self.reads_later


@functools.lru_cache(maxsize=512)
def statements(source: str) -> tuple[Statement, ...]:
    """Return a cell's statements, with one for each imported name. A syntax error gives none."""
    from IPython.core.inputtransformer2 import TransformerManager

    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)  # these run their body as it is
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(TransformerManager().transform_cell(source))
            return tuple(_statement(part) for node in tree.body for part in _one_import_each(node))
    except Exception:  # besides SyntaxError, odd text can trip the tokenizer in many ways
        return ()


def names_set(source: str) -> set[str]:
    """Return the names that a cell sets or, if it has a syntax error, looks meant to set."""
    if parsed := statements(source):
        return {name for statement in parsed for name in statement.sets}
    return set(re.findall(r"\w+", " ".join(map(" ".join, DEFINITION.findall(source)))))


def names_needed(source: str) -> set[str]:
    """Return the names that a cell takes from other cells."""
    needed: set[str] = set()
    for statement in reversed(statements(source)):
        needed = needed - statement.sets | statement.reads
    return needed


def _one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(node, ast.Import):
        yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
    elif isinstance(node, ast.ImportFrom):
        for name in node.names:
            yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
    else:
        yield node


def _statement(node: ast.stmt) -> Statement:
    code = compile(ast.Module([node], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    reads, sets, deletes = set[str](), set[str](), set[str]()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            sets.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in sets:
            reads.add(step.argval)
        elif step.opname == "DELETE_NAME" and step.argval not in sets:
            deletes.add(step.argval)
    if isinstance(node, ast.ImportFrom) and node.module == "builtins":
        sets, deletes = set(), sets  # the name is Python's own again
    text = ast.unparse(node)
    inside = _names_inside(code, "LOAD_GLOBAL") - sets
    may_set = _names_inside(code, "STORE_GLOBAL") | (
        {ANY_NAME} if SETS_UNSEEN.search(text) else set()
    )
    only_defines = isinstance(node, Definition) or isinstance(getattr(node, "value", 0), ast.Lambda)
    return Statement(
        text=text,
        last_line=node.end_lineno or node.lineno,
        reads_now=frozenset(reads if only_defines else reads | inside),
        reads_later=frozenset(inside),
        sets=frozenset(sets),
        changes=frozenset(set() if only_defines else _changed(node) & reads),
        deletes=frozenset(deletes),
        may_set=frozenset(may_set),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_raise=isinstance(node, ast.Raise),
        is_blank=text.endswith(("    raise NotImplementedError()", " = ...")),
    )


def _names_inside(code: CodeType, operation: str) -> set[str]:
    """Return the global names on which the functions that `code` makes do this operation."""
    names = set()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= {s.argval for s in dis.get_instructions(inner) if s.opname == operation}
            names |= _names_inside(inner, operation)
    return names


def _changed(statement: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(statement):
        if not isinstance(node, ast.Subscript | ast.Attribute):
            continue
        if not isinstance(node.ctx, ast.Load) or getattr(node, "attr", "") in CHANGERS:
            root: ast.expr = node
            while isinstance(root, ast.Subscript | ast.Attribute):
                root = root.value
            names.add(getattr(root, "id", ""))
    return names
