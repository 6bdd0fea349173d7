"""Carry a change in an answer cell's starting text into a cell that a student has written in."""

import ast
import difflib


def with_new_wording(theirs: str, old: str, new: str) -> str | None:
    """Return the student's text with the changes from `old` to `new`.

    Return None unless only docstrings and comments change, and the student still has those lines.
    """
    lines, before, after = theirs.split("\n"), old.split("\n"), new.split("\n")
    if _code(old) is None or _code(old) != _code(new):
        return None
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        place = _place_of(before, start, end, lines)
        if place is None:
            return None
        lines[place : place + end - start] = after[new_start:new_end]
    result = "\n".join(lines)
    return result if _code(theirs) is not None and _code(result) == _code(theirs) else None


def _place_of(before: list[str], start: int, end: int, lines: list[str]) -> int | None:
    """Find where `before[start:end]` is in `lines`, with as many lines above it as that takes."""
    if end == 0:
        return 0
    for top in range(min(start, end - 1), -1, -1):
        wanted = before[top:end]
        places = [n for n in range(len(lines)) if lines[n : n + len(wanted)] == wanted]
        if len(places) == 1:
            return places[0] + start - top
    return None


def _code(source: str) -> str | None:
    """Return what the code does, without docstrings and comments, or None if it is not Python."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.dump(tree)
