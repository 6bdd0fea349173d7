"""Turn a function of an exercise module into source text that runs without `autograde`.

Probes and views travel that way to `check` and to the sandbox, and known mistakes travel that way
into simulated students' notebooks.
"""

import ast
import functools
import importlib
import inspect
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograde.common.files import PACKAGE
from autograde.grading.names import global_names


class NotPortable(Exception):
    """The message says why, and what to do."""


def with_helpers(functions: Iterable[Any]) -> frozenset[Any]:
    """The functions, and every function or class of the author's that they reach by name."""
    found, waiting = set(), list(functions)
    while waiting:
        if (function := waiting.pop()) in found:
            continue
        found.add(function)
        inner = inspect.unwrap(function)
        if inspect.isclass(inner):
            waiting += filter(inspect.isfunction, vars(inner).values())
        elif inspect.isfunction(inner) and not _is_library(inner):
            values = (inner.__globals__.get(name) for name in _names_in(inner.__code__))
            waiting += [value for value in values if callable(value) and not _is_library(value)]
    return frozenset(each for each in found if not _is_library(each))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


@functools.lru_cache(maxsize=1024)
def portable_source(
    function: Any,
    name: str,
    given: frozenset[str] = frozenset(),
    secret: frozenset[Any] = frozenset(),
) -> str:
    """Source that defines `function` as `name`, after the imports and helpers that it uses.

    Names in `given` are left for the notebook to supply. Nothing in `secret` may be reached.
    """
    parts: dict[str, str] = {}
    _collect(name, function, given, secret, parts)
    imports = sorted(text for text in parts.values() if text.startswith(("import ", "from ")))
    rest = [text for text in parts.values() if text not in imports]
    return "\n\n".join(filter(None, ["\n".join(imports), *rest]))


def _collect(
    name: str, value: Any, given: frozenset[str], secret: frozenset[Any], parts: dict[str, str]
) -> None:
    if not callable(value) or _is_library(value):
        parts[name] = _binding(name, value)
        return
    if value in secret or inspect.unwrap(value) in secret:
        raise NotPortable(
            f"`{name}` is a reference or a part of one, and students would get its code. "
            "Work the value out beforehand and put that in the case, or write the step out"
        )
    text = _definition(value, name)
    parts[name] = ""  # marks it as seen, for functions that call themselves
    module = getattr(inspect.unwrap(value), "__globals__", None) or vars(inspect.getmodule(value))
    for used in sorted(global_names(text).reads - given):
        if used in module and used not in parts:
            _collect(used, module[used], given, secret, parts)
    del parts[name]
    parts[name] = text


def _is_library(value: Any) -> bool:
    """Whether students can import it: it is installed, and is not the grader's or the author's."""
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    if name is None:  # as with NumPy's and SciPy's compiled functions
        return True
    if name not in sys.modules:
        return False
    file = getattr(sys.modules[name], "__file__", None)
    if file is None or name.partition(".")[0] == "textcat_utils":
        return True
    path = Path(file)
    installed = path.is_relative_to(sys.base_prefix) or any("-packages" in p for p in path.parts)
    return installed and not path.resolve().is_relative_to(PACKAGE)


def _binding(name: str, value: Any) -> str:
    if isinstance(value, ModuleType):
        if not _is_library(value):
            raise NotPortable(f"students don't have the module `{name}`. Write that step out")
        return f"import {value.__name__}" + ("" if name == value.__name__ else f" as {name}")
    if not callable(value):
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            raise NotPortable(
                f"`{name}` is a {type(value).__name__}, which can't be written out as code. "
                "Pass it as an argument of the case"
            ) from None
        return f"{name} = {value!r}"
    # The shortest module path is the public one, which outlives a library's private layout.
    path = (getattr(value, "__module__", None) or "scipy.special").split(".")
    own = getattr(value, "__name__", "")
    for home in (*(".".join(path[:length]) for length in range(1, len(path) + 1)), "numpy"):
        if getattr(sys.modules.get(home), own, None) is value:
            return f"from {home} import {own}" + ("" if name == own else f" as {name}")
    raise NotPortable(f"`{name}` can't be imported by name. Wrap it in a function made with `def`")


def _definition(function: Any, name: str) -> str:
    if not getattr(function, "__name__", "").isidentifier():
        raise NotPortable("a lambda has no source of its own to send. Write it with `def`")
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    old_name, node.name, node.decorator_list = node.name, name, []
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
        elif isinstance(part, ast.Name) and part.id == old_name:
            part.id = name
        elif isinstance(part, ast.Import | ast.ImportFrom):
            for module in [getattr(part, "module", None) or alias.name for alias in part.names]:
                _binding(module, importlib.import_module(module))  # refuses the author's own
    return ast.unparse(ast.fix_missing_locations(_PlainAssignments().visit(node)))


class _PlainAssignments(ast.NodeTransformer):
    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        return ast.Assign([node.target], node.value) if node.value else ast.Pass()
