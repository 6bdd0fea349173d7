"""What someone does to hide a copy: rename, reformat, reorder, and write new comments."""

import ast
import builtins

COMMENTS = ["set things up", "main part", "now the result", "go through them all", "my own way"]


def disguised(source, rng, keep=()):
    """`keep` holds the names that the assignment asks for."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    bound -= {*keep, *dir(builtins)}
    new = {name: f"{rng.choice('abcdxyz')}_{n}" for n, name in enumerate(sorted(bound))}
    for node in nodes:
        for field in ("id", "name") + ("arg",) * isinstance(node, ast.arg):
            if getattr(node, field, None) in new and not isinstance(node, ast.alias):
                setattr(node, field, new[getattr(node, field)])
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_docstring(each)] or [ast.Pass()]
            for place in range(len(body) - 1):
                if _are_independent(*body[place : place + 2]) and rng.random() < 0.7:
                    body[place], body[place + 1] = body[place + 1], body[place]
    lines = []
    for line in ast.unparse(tree).replace("    ", "  ").replace(", ", ",").splitlines():
        lines += [f"# {rng.choice(COMMENTS)}", ""] * (rng.random() < 0.2) + [line]
    return "\n".join(lines)


def _is_docstring(statement):
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _are_independent(*two):
    if all(isinstance(each, ast.FunctionDef) for each in two):
        return True
    first, second = ({n.id for n in ast.walk(each) if isinstance(n, ast.Name)} for each in two)
    return all(isinstance(each, ast.Assign) for each in two) and not first & second
