"""Which library functions an answer relies on, as far as reading its code can tell."""

import ast
from collections.abc import Collection, Iterable, Iterator


def used_in(cells: Iterable[ast.Module], names: Iterable[str], skip: Collection[str]) -> set[str]:
    """Dotted names, such as "scipy.stats.entropy", reachable from the last definition of `names`.

    A comparison with the library elsewhere in the notebook is not reachable, and so doesn't count.
    Nor does what lies behind the names in `skip`.
    """
    definitions: dict[str, ast.stmt] = {}
    imported: dict[str, str] = {}
    starred: list[str] = []
    for tree in cells:
        for statement in top_level(tree.body):
            for name, dotted in _imports(statement):
                imported[name] = dotted
                definitions.pop(name, None)
                starred += [dotted.removesuffix("*")] if name == "*" else []
            for name in _defined(statement):
                definitions[name] = statement
                imported.pop(name, None)
    used, waiting, seen = set(), list(names), set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        name, dot, rest = path.partition(".")
        if name in skip:
            continue
        if name in imported:
            used.add(imported[name] + dot + rest)
        elif name in definitions:
            statement = definitions[name]
            local = dict(pair for node in ast.walk(statement) for pair in _imports(node))
            for inner in _paths(statement):
                first, dot, rest = inner.partition(".")
                if first in local:
                    used.add(local[first] + dot + rest)
                else:
                    waiting.append(inner)
        else:
            used.update(module + path for module in starred)
    return used


def first_match(used: Iterable[str], prefixes: Iterable[str]) -> str | None:
    starts = tuple(f"{prefix}." for prefix in prefixes)
    return min((name for name in used if f"{name}.".startswith(starts)), default=None)


def top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If | ast.Try | ast.With):
            yield from top_level(statement.body)
        else:
            yield statement


def _imports(node: ast.AST) -> list[tuple[str, str]]:
    if isinstance(node, ast.ImportFrom):
        return [(a.asname or a.name, f"{node.module}.{a.name}") for a in node.names]
    if isinstance(node, ast.Import):
        tops = [(alias, alias.name.partition(".")[0]) for alias in node.names]
        return [(a.asname, a.name) if a.asname else (top, top) for a, top in tops]
    return []


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return []


def _paths(statement: ast.stmt) -> Iterator[str]:
    """Each name that is read, with its attributes, unless it is a parameter or a local."""
    nodes = list(ast.walk(statement))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if not isinstance(statement, ast.Assign):
        local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for node in nodes:
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in local:
            yield ".".join([node.id, *attributes])
