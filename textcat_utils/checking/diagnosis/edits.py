"""Small edits to a function's syntax tree, in three rounds from the likeliest to the least."""

import ast
import contextlib
import copy
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

ROUNDS = 3
COMPARISONS = [
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot, ast.Eq, ast.NotEq),
]
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
OPERATORS = (*ARITHMETIC, ast.FloorDiv, ast.Mod, ast.MatMult, ast.BitAnd, ast.BitOr)
ALIKE = [
    words.split()
    for words in [
        "min max sum mean len prod median",
        "amin amax",
        "argmin argmax argsort min max",
        "maximum minimum",
        "sort argsort",
        "log log2 log10 log1p exp",
        "sqrt square abs",
        "any all sum",
        "floor ceil",
        "std var",
        "zeros ones",
        "zeros_like ones_like",
        "keys values items",
        "append extend",
        "sorted list set reversed",
        "int float round",
        "lower upper",
        "dot multiply outer",
        "vstack hstack column_stack",
        "sum nansum count_nonzero",
        "match search fullmatch",
    ]
]
KEYWORDS = {
    "sum mean max min amax amin argmax argmin norm any all std var prod count_nonzero": [
        "axis=0", "axis=1", "keepdims=True",
    ],
    "std var": ["ddof=1"],
    "sorted sort": ["reverse=True"],
    "argsort": ["kind='stable'"],
    "array zeros zeros_like ones_like full asarray": ["dtype=float"],
    "enumerate": ["start=1"],
    "stack concatenate": ["axis=1"],
}  # fmt: skip
# `_` stands for the expression that is there now, and `v` for one of the function's variables.
WRAPPERS = [
    *("-_", "_ + 1", "_ - 1", "1 - _", "_ / 2", "_ * 2", "_ ** 2", "_ ** 0.5", "1 / _", "abs(_)"),
    *("_.T", "_[::-1]", "_[0]", "_[1]", "_[:, None]", "_ > 0", "not _", "len(_)", "_.lower()"),
    *("sorted(_)", "set(_)", "list(_)", "_.copy()", "_ * 1.0", "_np.array(_)", "_np.ravel(_)"),
    *("_np.log(_)", "_np.log2(_)", "_np.exp(_)", "_np.sum(_)", "_np.mean(_)", "_np.min(_)"),
    *("_np.max(_)", "_np.maximum(_, 0)", "_np.nan_to_num(_)", "(_ or 1)"),
]
LOOP_WRAPPERS = ["set(_)", "sorted(_)", "_[1:]", "_[:-1]", "_.T", "_.values()", "_.items()"]
WITH_A_VARIABLE = [
    *("_ / len(v)", "_ * v", "_ + v", "_ / v", "_ - v", "_ * len(v)", "len(v)", "_[v]", "v[_]"),
    *("_[:v]", "_ / _np.sum(v)", "_ / _np.linalg.norm(v)"),
]


@dataclass
class CodeEdit:
    parent: ast.AST
    field: str
    new: Any  # the field's value
    at: ast.AST  # the piece to point to

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        old = getattr(self.parent, self.field)
        for node in self.new if isinstance(self.new, list) else [self.new]:
            if node is not None and not hasattr(node, "lineno"):
                ast.fix_missing_locations(ast.copy_location(node, self.at))
        setattr(self.parent, self.field, self.new)
        try:
            yield
        finally:
            setattr(self.parent, self.field, old)


def edits_of(function: ast.FunctionDef, round: int) -> Iterator[CodeEdit]:
    nodes = list(ast.walk(function))
    variables = [node.arg for node in nodes if isinstance(node, ast.arg)]
    variables += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    variables = list(dict.fromkeys(variables))
    texts = {
        n.value: None
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str) and len(n.value) < 20
    }
    places = list(_places(function, variables))
    if round == 0:
        for parent, field, index, node in places:
            for new in _changes(node, list(texts)):
                yield _edit(parent, field, index, new, node)
        yield from _statement_edits(nodes)
        for parent, field, index, node in places:
            for pattern in LOOP_WRAPPERS if field == "iter" else ():
                yield _edit(parent, field, index, _filled(pattern, node), node)
            is_test = field in ("test", "ifs") or isinstance(parent, ast.BoolOp | ast.UnaryOp)
            if is_test and isinstance(node, ast.Name | ast.Call | ast.Subscript):
                yield _edit(parent, field, index, _filled("_ is not None", node), node)
            if isinstance(node, ast.BinOp | ast.Compare) and not isinstance(parent, ast.BinOp):
                for new in _with_names_swapped(node, variables):
                    yield _edit(parent, field, index, new, node)
        for parent, field, index, node in places:
            for name in variables if isinstance(node, ast.Name) else ():
                if name != node.id:  # type: ignore[attr-defined]
                    yield _edit(parent, field, index, ast.Name(name, ast.Load()), node)
        return
    patterns = (
        itertools.product(WRAPPERS, [""])
        if round == 1
        else itertools.product(WITH_A_VARIABLE, variables)
    )
    for pattern, name in patterns:
        for parent, field, index, node in places:
            yield _edit(parent, field, index, _filled(pattern, node, name), node)
    for parent, field, index, node in places if round == 1 else ():
        for name in variables if not isinstance(node, ast.Name) else ():
            yield _edit(parent, field, index, ast.Name(name, ast.Load()), node)


def _places(
    parent: ast.AST, variables: list[str]
) -> Iterator[tuple[ast.AST, str, int | None, ast.expr]]:
    """Each expression that gives a value, the inner ones first. Modules and callees are none."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list") or isinstance(parent, ast.Raise):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if not isinstance(node, ast.AST):
                continue
            yield from _places(node, variables)
            match node:
                case ast.Name(id=name) if name not in variables:
                    pass
                case ast.Slice() | ast.Starred() | ast.Lambda():
                    pass
                case ast.expr() if (
                    field != "func"
                    and not isinstance(parent, ast.Expr)
                    or isinstance(node, ast.Call)
                ):
                    if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                        yield parent, field, index, node


def _edit(parent: ast.AST, field: str, index: int | None, new: Any, at: ast.AST) -> CodeEdit:
    if index is not None:
        old = getattr(parent, field)
        new = [*old[:index], new, *old[index + 1 :]]
    return CodeEdit(parent, field, new, at)


def _changes(node: ast.expr, texts: list[str]) -> Iterator[ast.expr]:
    """Other expressions that are one slip away from this one."""
    match node:
        case ast.Compare(left, ops, rest):
            for i, op in enumerate(ops):
                for other in dict.fromkeys(
                    o for group in COMPARISONS if type(op) in group for o in group
                ):
                    if other is not type(op):
                        yield ast.Compare(left, [*ops[:i], other(), *ops[i + 1 :]], rest)
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, o(), right) for o in OPERATORS if o is not type(op))
            # A power of anything else can take the whole of the search's time.
            if isinstance(right, ast.Constant) and right.value in (0.5, 2):
                yield ast.BinOp(left, ast.Pow(), right)
            yield from (left, right)
            if not isinstance(op, ast.Pow | ast.LShift):
                yield from _regrouped(left, op, right)
        case ast.BoolOp(op, values):
            yield ast.BoolOp(ast.Or() if isinstance(op, ast.And) else ast.And(), values)
            for rest in _without_one(values):
                yield ast.BoolOp(op, rest) if rest[1:] else rest[0]
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner):
            yield inner
        case ast.Subscript(inner, index):
            yield inner
            match index:
                case ast.Slice(lower, upper, None):
                    for ends in [(upper, lower), (lower, None), (None, upper)]:
                        yield ast.Subscript(inner, ast.Slice(*ends), ast.Load())
                case ast.Tuple() | ast.Slice():
                    pass
                case _:
                    yield ast.Subscript(
                        inner, ast.Tuple([ast.Slice(), index], ast.Load()), ast.Load()
                    )
        case ast.IfExp(test, body, orelse):
            yield from (ast.IfExp(test, orelse, body), body, orelse)
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            others = dict.fromkeys([value + 1, value - 1, 0, 1, 2, -1, 0.5, -1e300, 1e300])
            yield from (ast.Constant(other) for other in others if other != value)
        case ast.Constant(value=str(value)):
            yield from (
                ast.Constant(other) for other in dict.fromkeys([*texts, " ", ""]) if other != value
            )
        case ast.Tuple(items) | ast.List(items):
            for rest in (*_swapped(items), *_without_one(items)):
                yield type(node)(rest, ast.Load())
        case ast.Call():
            yield from _call_changes(node)
        case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
            guards: list[list[Any]] = [
                [],
                *(
                    [ast.Name(n.id, ast.Load())]
                    for n in ast.walk(loop.target)
                    if isinstance(n, ast.Name)
                ),
            ]
            for ifs in guards:
                yield type(node)(item, [ast.comprehension(loop.target, loop.iter, ifs, 0)])


def _with_names_swapped(node: ast.expr, variables: list[str]) -> Iterator[ast.expr]:
    """Two variables in each other's places."""
    found = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in variables]
    for one, other in itertools.combinations(found[-8:], 2):  # the inmost come last
        if one.id != other.id:
            one.id, other.id = other.id, one.id
            swapped = copy.deepcopy(node)
            one.id, other.id = other.id, one.id
            yield swapped


def _regrouped(left: ast.expr, op: ast.operator, right: ast.expr) -> Iterator[ast.expr]:
    yield ast.BinOp(right, op, left)
    if isinstance(left, ast.BinOp) and not isinstance(left.op, ast.Pow):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)


def _call_changes(call: ast.Call) -> Iterator[ast.expr]:
    callee, args, keywords = call.func, call.args, call.keywords
    name = getattr(callee, "attr", None) or getattr(callee, "id", "")
    for other in dict.fromkeys(word for group in ALIKE if name in group for word in group):
        if other == name:
            continue
        if isinstance(callee, ast.Attribute):
            yield ast.Call(ast.Attribute(callee.value, other, ast.Load()), args, keywords)
        else:
            yield ast.Call(ast.Name(other, ast.Load()), args, keywords)
            yield ast.Call(_filled(f"_np.{other}", call), args, keywords)
    if name in ("max", "min") and len(args) == 2:
        yield ast.Call(_filled(f"_np.{name}imum", call), args, keywords)
    yield from (arg for arg in args if not isinstance(arg, ast.Starred))
    if isinstance(callee, ast.Attribute):
        yield callee.value
    for others in (*_swapped(args), *_without_one(args)):
        yield ast.Call(callee, others, keywords)
    for rest in _without_one(keywords):
        yield ast.Call(callee, args, rest)
    for names, options in KEYWORDS.items():
        for option in options if name in names.split() else ():
            added = _filled(f"f({option})", call).keywords  # type: ignore[attr-defined]
            if added[0].arg not in (keyword.arg for keyword in keywords):
                yield ast.Call(callee, args, [*keywords, *added])
    for place, keyword in enumerate(keywords):
        for axis in "01" if keyword.arg == "axis" else ():  # the other axis needs this too
            kept = _filled(f"f(axis={axis}, keepdims=True)", call).keywords  # type: ignore[attr-defined]
            yield ast.Call(callee, args, [*keywords[:place], *kept])
    if name == "log" and len(args) == 1:
        yield ast.Call(callee, [*args, ast.Constant(2)], keywords)


def _statement_edits(nodes: list[ast.AST]) -> Iterator[CodeEdit]:
    for parent, field in itertools.product(nodes, ("body", "orelse")):
        block: Any = getattr(parent, field, None)
        for i, statement in enumerate(block) if isinstance(block, list) else ():
            before, after = block[:i], block[i + 1 :]
            for new in _statement_changes(statement):
                yield CodeEdit(parent, field, [*before, *new, *after], statement)
            if isinstance(statement, ast.For | ast.While | ast.If) and not statement.orelse:
                *kept, last = statement.body
                if kept:  # its last line is indented too far
                    yield CodeEdit(
                        parent, field, [*before, _with_body(statement, kept), last, *after], last
                    )
                if after:  # or the next line not far enough
                    longer = _with_body(statement, [*statement.body, after[0]])
                    yield CodeEdit(parent, field, [*before, longer, *after[1:]], after[0])
                for middle, moved in _moved_in_or_out(before, statement):
                    yield CodeEdit(parent, field, [*middle, *after], moved)


def _moved_in_or_out(
    before: list[ast.stmt], block: ast.For | ast.While | ast.If
) -> Iterator[tuple[list[ast.stmt], ast.stmt]]:
    """Move one statement out of a block to just before it, or from before it to its start."""
    for place, moved in enumerate(block.body):
        rest = block.body[:place] + block.body[place + 1 :]
        if rest and isinstance(moved, ast.Assign | ast.AugAssign | ast.If):
            yield [*before, moved, _with_body(block, rest)], moved
    for place, moved in enumerate(before):
        if isinstance(moved, ast.Assign):
            longer = _with_body(block, [moved, *block.body])
            yield [*before[:place], *before[place + 1 :], longer], moved


def _statement_changes(statement: ast.stmt) -> Iterator[list[Any]]:
    match statement:
        case ast.Assign([target], value) if not isinstance(target, ast.Tuple | ast.List):
            yield from ([ast.AugAssign(target, op(), value)] for op in (ast.Add, ast.Sub, ast.Mult))  # type: ignore[arg-type]
        case ast.Assign([ast.Tuple(names)], value):
            yield from (
                [ast.Assign([ast.Tuple(other, ast.Store())], value)] for other in _swapped(names)
            )
        case ast.AugAssign(target, op, value):
            yield [ast.Assign([target], value)]
            yield from (
                [ast.AugAssign(target, o(), value)] for o in ARITHMETIC if o is not type(op)
            )
        case ast.For(ast.Tuple(names), items, body, orelse):
            yield from (
                [ast.For(ast.Tuple(other, ast.Store()), items, body, orelse)]
                for other in _swapped(names)
            )
        case ast.Break() | ast.Return():
            yield [ast.Continue()]
        case ast.If(_, body, orelse):
            yield from (body, orelse or [ast.Pass()])
        case ast.Expr(ast.Constant()):
            return
        case ast.Expr(value):
            yield [ast.Return(value)]
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue):
        yield [ast.Pass()]


def _with_body(statement: Any, body: list[ast.stmt]) -> ast.stmt:
    return type(statement)(**{**dict(ast.iter_fields(statement)), "body": body})


def _swapped(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), 5)), 2):
        yield [items[j] if k == i else items[i] if k == j else item for k, item in enumerate(items)]


def _without_one(items: list[Any]) -> Iterator[list[Any]]:
    return ([*items[:i], *items[i + 1 :]] for i in range(min(len(items), 5)))


def _filled(pattern: str, node: ast.expr, variable: str = "") -> ast.expr:
    def fill(part: Any) -> Any:
        if isinstance(part, ast.Name) and part.id in ("_", "v"):
            return node if part.id == "_" else ast.Name(variable, ast.Load())
        if isinstance(part, ast.AST):
            return type(part)(**{field: fill(value) for field, value in ast.iter_fields(part)})
        return [fill(item) for item in part] if isinstance(part, list) else part

    return fill(_template(pattern))


@functools.cache
def _template(pattern: str) -> ast.expr:
    return ast.parse(pattern, mode="eval").body
