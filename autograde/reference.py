"""A promised name for the shipped references: `from autograde.reference import information`."""

import importlib
from pathlib import Path
from typing import Any

__path__ = [str(Path(__file__).with_name("content") / "reference")]


def __getattr__(name: str) -> Any:
    if not Path(__path__[0], f"{name}.py").is_file():
        raise AttributeError(name)
    return importlib.import_module(f"{__name__}.{name}")
