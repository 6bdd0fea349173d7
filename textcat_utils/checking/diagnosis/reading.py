"""The layer for faults that show in the code itself. It is asked only about answers that fail."""

import ast
from collections.abc import Collection, Iterator

from textcat_utils.checking.diagnosis.code import Function
from textcat_utils.checking.diagnosis.remark import Remark, listed

Loop = ast.For | ast.While
Found = Iterator[tuple[str, ast.stmt | ast.expr]]

IN_PLACE = {"sort", "reverse", "append", "extend", "shuffle"}
GIVE_A_COPY = {
    *("sorted", "lower", "upper", "strip", "replace", "split", "astype", "reshape", "ravel"),
    *("flatten", "transpose", "toarray", "tocsr", "multiply", "permutation", "union", "round"),
}
CHANGERS = {"append", "extend", "add", "update", "insert", "setdefault", "pop", "remove"}


def parameter_remark(
    function: Function, spare: Collection[str], variables: Collection[str]
) -> Remark | None:
    node = function.node
    parameters = [arg.arg for arg in (*node.args.posonlyargs, *node.args.args)]
    for statement in node.body:
        read, assigned = _names(statement, ast.Load), _names(statement, ast.Store)
        if isinstance(statement, ast.Assign) and (
            lost := [p for p in parameters if p in assigned - read]
        ):
            names = listed([f"`{name}`" for name in lost])
            text = f"You give {names} a new value before using the one that the caller gave."
            return Remark(text, function.line(statement.lineno))
        parameters = [name for name in parameters if name not in read | assigned]
    unused = [f"`{name}`" for name in parameters if name not in spare and name[0] != "_"]
    if not unused or function.reads & {"locals", "vars", "eval"}:
        return None
    text = f"`{node.name}` never uses its parameter{'s' * (len(unused) > 1)} {listed(unused)}."
    if outside := [f"`{name}`" for name in sorted(function.reads) if name in variables]:
        text += f" It reads {listed(outside)} from the notebook, whatever it is given."
    return Remark(text)


def habit_remarks(function: Function) -> Iterator[Remark]:
    for habit in (_loops, _defaults, _closures, _expressions, _overwriting, _refitting):
        for text, node in habit(function.node):
            yield Remark(text, function.line(node.lineno))


def _loops(function: ast.FunctionDef) -> Found:
    for block in _blocks(function):
        for place, loop in enumerate(block):
            if not isinstance(loop, Loop):
                continue
            match loop:
                case ast.For(target=ast.Tuple(elts=names), iter=ast.Call(func=ast.Name(id="zip"))):
                    for idle in sorted(set(map(ast.unparse, names)) - _names(function, ast.Load)):
                        if idle.isidentifier() and idle[0] != "_":
                            yield f"This loop takes each `{idle}`, and never uses it.", loop
            skips = any(map(_skips_a_round, loop.body))
            started = {
                name for s in block[:place] if _starts_empty(s) for name in _names(s, ast.Store)
            }
            after = {name for s in block[place + 1 :] for name in _names(s, ast.Load)}
            for statement in loop.body:
                if isinstance(statement, ast.Return) and not skips:
                    yield (
                        "This `return` is inside the loop, so only the first round is run.",
                        statement,
                    )
            for statement in _straight(loop.body):
                match statement:
                    case ast.Assign(targets=[ast.Name(id=name)]) if name in after & started and (
                        name not in _names(loop, ast.Load) and not _grows(loop, name)
                    ):
                        yield (
                            f"Each round of the loop replaces `{name}`, so only the last counts.",
                            statement,
                        )
                    case ast.Assign(targets=[ast.Name(id=name)]) if (
                        name in after
                        and _starts_empty(statement)
                        and _grows(loop, name)
                        and not any(
                            isinstance(s, Loop) and name in _names(s, ast.Store)
                            for s in block[place + 1 :]
                        )
                    ):
                        yield (
                            f"`{name}` starts afresh in each round, so the earlier ones are lost.",
                            statement,
                        )


def _skips_a_round(node: ast.AST) -> bool:
    """Look for a `continue`, other than one that belongs to an inner loop."""
    if isinstance(node, Loop):
        return False
    return isinstance(node, ast.Continue) or any(map(_skips_a_round, ast.iter_child_nodes(node)))


def _straight(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A loop's statements, and those that only a guard, as in `if p > 0:`, stands before."""
    for statement in body:
        yield statement
        guard = isinstance(statement, ast.If) and not statement.orelse
        if guard and not any(isinstance(node, ast.Break) for node in ast.walk(statement)):
            for inner in statement.body:  # type: ignore[attr-defined]
                if isinstance(inner, ast.Assign) and isinstance(inner.value, ast.BinOp):
                    yield inner


def _starts_empty(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and ast.unparse(statement.value) in (
        "0",
        "0.0",
        "1",
        "1.0",
        "[]",
        "{}",
    )


def _grows(scope: ast.AST, name: str) -> bool:
    for node in ast.walk(scope):
        match node:
            case (
                ast.AugAssign(target=ast.Name(id=target))
                | ast.Subscript(value=ast.Name(id=target), ctx=ast.Store())
            ) if target == name:
                return True
            case ast.Attribute(value=ast.Name(id=target), attr=attr) if (
                target == name and attr in CHANGERS
            ):
                return True
    return False


def _closures(function: ast.FunctionDef) -> Found:
    """A function that is made in a loop and kept sees the loop's last value."""
    for node in ast.walk(function):
        match node:
            case ast.ListComp(made, [ast.comprehension(target=target)]):
                kept = [made]
            case ast.For(target=target, body=body):
                calls = [n for s in body for n in ast.walk(s) if isinstance(n, ast.Call)]
                kept = [arg for call in calls if _last(call.func) == "append" for arg in call.args]
            case _:
                continue
        for item in kept:
            for each in item.values if isinstance(item, ast.Dict) else [item]:
                if isinstance(each, ast.Lambda):
                    own = {arg.arg for arg in ast.walk(each.args) if isinstance(arg, ast.arg)}
                    for name in sorted(
                        _names(target, ast.Store) & _names(each.body, ast.Load) - own
                    ):
                        yield f"Every `lambda` made here sees only the last `{name}`.", each


def _overwriting(function: ast.FunctionDef) -> Found:
    given = {arg.arg for arg in function.args.args} - _names(function, ast.Store)
    is_recursive = function.name in _names(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Subscript(ast.Name(name), ast.Compare())]) if name in given:
                yield f"This line overwrites values in `{name}`, the caller's own array.", node
                return
            case ast.Call(ast.Attribute(ast.Name(name), "remove")) if (
                name in given and is_recursive and not _puts_back(function, name)
            ):
                text = (
                    f"This line removes an item from the caller's own `{name}`. The other calls "
                    f"of `{function.name}` share it, so they lose the item too."
                )
                yield text, node
                return


def _refitting(function: ast.FunctionDef) -> Found:
    """Find a transformer that is fitted a second time, on other data."""
    fitted: dict[str, str] = {}
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        match call:
            case ast.Call(ast.Attribute(ast.Name(name), "fit_transform"), [data, *_]):
                if fitted.setdefault(name, ast.unparse(data)) != ast.unparse(data):
                    text = (
                        f"`fit_transform` fits `{name}` again here, so it forgets what it learned "
                        "from the first data. `transform` uses what it has learned."
                    )
                    yield text, call
                    return


def _puts_back(function: ast.FunctionDef, name: str) -> bool:
    calls = {ast.unparse(node.func) for node in ast.walk(function) if isinstance(node, ast.Call)}
    return bool(calls & {f"{name}.append", f"{name}.insert", f"{name}.add"})


def _defaults(function: ast.FunctionDef) -> Found:
    for arg, default in zip(function.args.args[::-1], function.args.defaults[::-1]):
        if (
            isinstance(default, ast.List | ast.Dict)
            and _grows(function, arg.arg)
            and not any(
                isinstance(node, ast.Assign)
                and arg.arg in map(ast.unparse, node.targets)
                and arg.arg not in _names(node.value, ast.Load)
                for node in ast.walk(function)
            )
        ):
            text = (
                f"The default value of `{arg.arg}` is made only once, so "
                "what one call puts in it is still there in the next."
            )
            yield text, function


def _expressions(function: ast.FunctionDef) -> Found:
    for node in ast.walk(function):
        match node:
            case ast.Expr(value=ast.Call(func=called)) if _last(called) in GIVE_A_COPY or (
                ast.unparse(called) in ("np.append", "np.sort", "np.delete")
            ):
                yield f"`{_last(called)}` gives a new value, and this line throws it away.", node
            case (
                ast.Assign(value=ast.Call(func=ast.Attribute(attr=attr) as called))
                | ast.Return(value=ast.Call(func=ast.Attribute(attr=attr) as called))
            ) if attr in IN_PLACE and ast.unparse(called.value) not in (
                "np",
                "numpy",
                "sklearn.utils",
                "utils",
            ):
                yield f"`{attr}` changes its object in place, and gives back None.", node
            case ast.BinOp(op=ast.BitXor(), right=ast.Constant(value=2 | 0.5)):
                yield "In Python `^` is not a power: it works on the bits of whole numbers.", node
            case ast.BinOp(
                left=ast.List(elts=[ast.List() | ast.BinOp(left=ast.List())]), op=ast.Mult()
            ):
                yield "Multiplying a list of lists repeats one and the same inner list.", node
            case ast.Compare(
                ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(value=value)]
            ) if not isinstance(value, bool | None):
                yield (
                    "`is` asks whether two things are one object, and not whether they are equal.",
                    node,
                )
            case ast.BoolOp(
                op=ast.Or(), values=[ast.Compare(ops=[ast.Eq()]), ast.Constant(value=str() | int())]
            ):
                yield (
                    "Each side of `or` is a test of its own, and the right side here is only a "
                    "value.",
                    node,
                )


def _blocks(function: ast.FunctionDef) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(function):
        for part in ("body", "orelse"):
            if isinstance(block := getattr(node, part, None), list):
                yield block


def _names(node: ast.AST, context: type) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def _last(called: ast.expr) -> str:
    return getattr(called, "attr", None) or getattr(called, "id", "")
