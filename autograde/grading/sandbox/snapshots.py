"""The notebook's names as they stood at each test cell."""

import builtins
from collections.abc import Mapping
from types import ModuleType
from typing import Any


class Snapshots:
    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self._taken: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._first: dict[str, Any] = {}  # each function, class and module, as it was first seen

    def take(self, label: str) -> list[str]:
        """Returns the names that stood for a function or a module, and now for something else."""
        content = {
            name: value.copy() if type(value) in (list, dict, set) else value
            for name, value in self.namespace.items()
        }
        for name, value in content.items():
            if callable(value) or type(value) is ModuleType:
                if not name.startswith("_"):
                    self._first.setdefault(name, value)
            elif callable(original := vars(builtins).get(name)):
                self._first.setdefault(name, original)
        reused = {name: old for name, old in self._first.items() if content.get(name) is not old}
        self._taken[label] = content, reused
        return list(reused)

    def names_at(self, label: str, restored: list[str]) -> dict[str, Any]:
        """Those in `restored` have their first meaning back."""
        content, reused = self._taken[label]
        return content | {name: reused[name] for name in restored if name in reused}
