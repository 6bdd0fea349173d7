"""Cut text into passages, and describe each by features that a disguise leaves alone.

A feature of code is a few tokens of one statement, without the names of its variables, or a
statement with the line that it stands under. So layout, names, comments and order change none.
A feature of prose is three words in a row.
"""

import ast
import builtins
import itertools
import keyword
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autograde.grading.names import parse_cell

Kind = Literal["code", "comment", "prose", "result"]
TOKENS, WORDS = 4, 3  # in a feature
BUILTINS = frozenset(dir(builtins))
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
# For comments, which the parser drops, and for code that it refuses, in any language.
TOKEN = re.compile(
    r"""(?P<remark>#[^\n]*|\"{3}.*?\"{3}|'{3}.*?'{3})"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<name>[^\W\d]\w*)|\d+|\S""",
    re.DOTALL,
)
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")  # Chinese and Japanese have no spaces


@dataclass(frozen=True, slots=True)
class Span:
    """A statement or a run of words: where it is in the text, and its features."""

    start: int
    end: int
    features: Sequence[str]


def cut(text: str, kind: Kind) -> list[tuple[Kind, list[Span]]]:
    """The passages: each function, the rest of the code, and the comments; or the whole text."""
    if kind == "result":
        return [(kind, [Span(0, len(text), [f"result {text}"])])]
    if kind != "code":
        return [(kind, word_spans(text))]
    tokens = list(TOKEN.finditer(text))
    remarks = [span for t in tokens if t["remark"] for span in word_spans(t[0], t.start())]
    tree = parse_cell(text)
    try:
        code = list(_parsed(text, tree.body)) if tree else [_unparsed(text, tokens)]
    except (RecursionError, ValueError):  # nested too deeply, or a number too long to write
        code = [_unparsed(text, tokens)]
    return [*(("code", spans) for spans in code), ("comment", remarks)]


def word_spans(text: str, offset: int = 0) -> list[Span]:
    words = list(WORD.finditer(text))
    runs = _runs([word[0].casefold() for word in words], WORDS)
    return [
        Span(offset + first.start(), offset + last.end(), [run])
        for first, last, run in zip(words, words[WORDS - 1 :], runs)
    ]


def _runs(tokens: list[str], length: int) -> list[str]:
    # Interned, as a large class holds the same few features a million times.
    return [sys.intern(" ".join(run)) for run in zip(*(tokens[i:] for i in range(length)))]


def _features(tokens: list[str]) -> list[str]:
    return _runs(["^", *tokens, "$"], min(TOKENS, len(tokens) + 2))


def _parsed(text: str, body: list[ast.stmt]) -> Iterator[list[Span]]:
    starts = [0, *(line.end() for line in re.finditer("\n", text)), len(text)]

    def spans(node: ast.AST, above: str, parameters: dict[str, str]) -> Iterator[Span]:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
                return
            case ast.FunctionDef(args=arguments):
                own = {each.arg: f"p{place}" for place, each in enumerate(arguments.args)}
                parameters, line = parameters | own, "def"
            case _:
                tokens = list(_tokens(node, parameters, {}))
                line = " ".join(tokens)
                heads = [getattr(node, name, None) for name in ("test", "iter", "pattern")]
                head = next(filter(None, heads), node)
                first = getattr(node, "lineno", 0) or getattr(head, "lineno", 1)
                last = first if hasattr(head, "body") else getattr(head, "end_lineno", first)
                start, end = (starts[min(n, len(starts) - 1)] for n in (first - 1, last))
                # An outermost statement stays the same when it is moved into a function.
                under = [sys.intern(f"{above}: {line}")] if above not in ("", "def") else []
                yield Span(start, end, _features(tokens) + under)
        for block in BLOCKS:
            for child in getattr(node, block, []):
                yield from spans(child, line if block == "body" else f"else {line}", parameters)

    rest: list[Span] = []
    for top in body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef):
                yield list(spans(node, "", {}))
            else:
                rest += spans(node, "", {})
    yield rest


def _tokens(node: ast.AST, parameters: dict[str, str], seen: dict[str, str]) -> Iterator[str]:
    """A variable is known by its place among the parameters, or else in the statement."""
    match node:
        case ast.Name(id=name) | ast.arg(arg=name):
            yield parameters.get(name) or seen.setdefault(name, f"v{len(seen)}")
        case ast.Constant(value=value):
            yield repr(value)[:60]
        case ast.Call(func=ast.Name(id=name)):
            yield name if name in BUILTINS else "call"
            for part in (*node.args, *node.keywords):
                yield from _tokens(part, parameters, seen)
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield from _tokens(ast.Assign([target], value), parameters, seen)
        case _:
            if not isinstance(node, ast.Expr | ast.BinOp | ast.UnaryOp | ast.Compare | ast.keyword):
                yield f".{node.attr}" if isinstance(node, ast.Attribute) else type(node).__name__
            for name, value in ast.iter_fields(node):
                if name != "ctx" and not (name in BLOCKS and isinstance(value, list)):
                    for part in value if isinstance(value, list) else [value]:
                        if isinstance(part, ast.AST):
                            yield from _tokens(part, parameters, seen)


def _unparsed(text: str, tokens: list[re.Match[str]]) -> list[Span]:
    """Line by line. Only Python's own names, and those after a dot, are kept."""
    starts = {line.start() for line in re.finditer(r"\S.*", text)}
    code = [token for token in tokens if not token["remark"]]
    numbers = itertools.accumulate(token.start() in starts for token in code)
    spans = []
    for _, group in itertools.groupby(zip(numbers, code), key=lambda each: each[0]):
        line, seen = [token for _, token in group], dict[str, str]()
        words = [
            seen.setdefault(token[0], f"v{len(seen)}")
            if token["name"] and not _is_kept(token)
            else token[0].strip("'\"")
            for token in line
            if token[0] not in "(){},;:"
        ]
        if words:
            spans.append(Span(line[0].start(), line[-1].end(), _features(words)))
    return spans


def _is_kept(name: re.Match[str]) -> bool:
    called = name[0] in BUILTINS and name.string.startswith("(", name.end())
    return called or keyword.iskeyword(name[0]) or name.string.endswith(".", 0, name.start())
