"""Which global names a piece of notebook code reads and binds, found without running it."""

import ast
import functools
import re
import symtable
import warnings
from dataclasses import dataclass

# Code that uses these can reach names that no reading of it would reveal.
DYNAMIC = frozenset(
    {
        "globals",
        "locals",
        "vars",
        "eval",
        "exec",
        "get_ipython",
        "In",
        "Out",
        "_i",
        "_ih",
        "__main__",
    }
)
# Shell escapes, help and magics that touch no variable. Any other magic counts as dynamic.
HARMLESS_MAGIC = re.compile(
    r"^([ \t]*)(?:!(?!=)|[\w.]+\?|%(?:pip|conda|matplotlib|config|load_ext|autoreload|pwd|ls)\b).*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Names:
    reads: frozenset[str] = frozenset()
    binds: frozenset[str] = frozenset()  # assigned, defined or imported
    changes: frozenset[str] = frozenset()  # perhaps altered in place, as by `x[0] = 1`, `x.sort()`
    star_import: bool = False
    imports: frozenset[str] = frozenset()

    @property
    def dynamic(self) -> bool:
        return self.star_import or not DYNAMIC.isdisjoint(self.reads)


def parse_cell(source: str) -> ast.Module | None:
    """The syntax tree of a cell, with IPython's magics as Python. None if it doesn't compile."""
    return _as_python(source)[1]


def as_python(source: str) -> str:
    return _as_python(source)[0]


def without_timing(source: str) -> str:
    """Return a cell in which each `%time statement` is only the statement."""
    return re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)


@functools.lru_cache(maxsize=128)  # few, as the collector walks every node of every tree kept
def _as_python(source: str) -> tuple[str, ast.Module | None]:
    with warnings.catch_warnings(action="ignore"):
        for to_python in (str, _without_magics):  # most cells need no IPython
            try:
                python = to_python(source)
                return python, ast.parse(python)
            except Exception:  # besides SyntaxError, odd text can trip the tokenizer in many ways
                continue
    return source, None


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, seldom needed

    source = re.sub(r"\A\s*%%(time|capture)\b.*", "", source)  # these run their body as it is
    return TransformerManager().transform_cell(HARMLESS_MAGIC.sub(r"\1pass", source))


@functools.lru_cache(maxsize=4096)
def global_names(source: str) -> Names:
    python, tree = _as_python(source)
    if tree is None:
        return Names()
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(python, "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names()
    reads, binds, imports = set(), set(), set()
    tables = [top]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is top or symbol.is_global():
                if symbol.is_referenced():
                    reads.add(symbol.get_name())
                if symbol.is_assigned() or symbol.is_imported():
                    binds.add(symbol.get_name())
                if symbol.is_imported():
                    imports.add(symbol.get_name())
    changes, star_import = set(), False
    for node in ast.walk(tree):
        match node:
            case ast.AugAssign(target=ast.Name(id=name)) if name in binds:
                reads.add(name)
            case ast.alias(name="*"):
                star_import = True
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                changes.add(_root(node))
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
                changes.add(_root(method))
    return Names(
        frozenset(reads),
        frozenset(binds),
        frozenset(changes & reads),
        star_import,
        frozenset(imports),
    )


@functools.lru_cache(maxsize=4096)
def only_defines(source: str) -> bool:
    """Say whether running a cell can do no more than give names new values."""
    tree = parse_cell(source)
    return tree is None or all(map(_only_defines, tree.body))


def _only_defines(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Raise():
            return True
        case ast.FunctionDef(decorator_list=[], args=arguments):
            return _has_no_effect(arguments)
        case ast.ClassDef(decorator_list=[], body=body):
            return all(map(_only_defines, body))
        case ast.Assign() | ast.AnnAssign() | ast.Expr():
            return _has_no_effect(statement)
    return False


def _has_no_effect(code: ast.AST) -> bool:
    for node in ast.walk(code):
        match node:
            case ast.Call() | ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                return False
    return True


def same_code(one: str, other: str) -> bool:
    """Say whether two cells differ only in comments and layout."""
    trees = parse_cell(one), parse_cell(other)
    return (
        trees[0] is not None and trees[1] is not None and ast.dump(trees[0]) == ast.dump(trees[1])
    )


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
