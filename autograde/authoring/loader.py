"""Run an exercise module, shipped or an instructor's own, and say where it goes wrong."""

import contextlib
import importlib
import linecache
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from autograde.authoring.definition import DEFINED, Exercise
from autograde.common.digests import digest_of
from autograde.common.errors import CourseError


def load_module(path: Path, folder: Path | None = None) -> tuple[ModuleType, dict[str, Exercise]]:
    """The module, and the exercises that it defines, by id and in order."""
    module = ModuleType(f"textcat_exercises_{digest_of(path)[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # `inspect` and dataclasses look for it there
    DEFINED.clear()
    linecache.checkcache()
    with authors_code(path, folder):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    exercises: dict[str, Exercise] = {}
    for exercise in DEFINED:
        if (first := exercises.setdefault(exercise.id, exercise)) is not exercise:
            raise CourseError(
                f"{exercise.place}: the id '{exercise.id}' is taken ({first.place}). "
                "Give this exercise another."
            )
    return module, exercises


@contextlib.contextmanager
def authors_code(module: Path, folder: Path | None = None) -> Iterator[None]:
    """Run code as a script in `folder`, by default the module's. Its files open and import by name.

    Those imports are forgotten afterwards, as they may be edited, and another course has its own.
    """
    folder, before, no_bytecode = folder or module.parent, set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    sys.dont_write_bytecode = True
    try:
        with contextlib.chdir(folder):
            yield
    except CourseError:
        raise
    except (Exception, SystemExit) as error:
        raise CourseError(_located(error, module)) from error
    finally:
        sys.dont_write_bytecode = no_bytecode
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "").is_relative_to(folder):
                del sys.modules[name]


def _located(error: BaseException, module: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [(f.filename, f.lineno) for f in frames if Path(f.filename).is_relative_to(module.parent)]
    if isinstance(error, SyntaxError) and Path(error.filename or "").is_relative_to(module.parent):
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}. Mend that line."
    place = "{}, line {}".format(*own[-1]) if own else str(module)
    remedy = "Mend that line."
    if isinstance(error, FileNotFoundError):
        remedy = f"Put the file in {module.parent}, or beside the master."
    elif isinstance(error, ModuleNotFoundError):
        remedy = f"Install it beside textcat, or put it in {module.parent}."
    return f"{place}: {type(error).__name__}: {str(error).rstrip('.')}. {remedy}"
