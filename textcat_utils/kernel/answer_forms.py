"""What `check` says of a question that counts: only whether each answer has the right form."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from textcat_utils.checking.spec import Spec
from textcat_utils.message import Message

TYPES: dict[str, Any] = {
    "True or False": bool | np.bool_,
    "a number": Real,
    "text in quotes": str,
    "a list": list | tuple | np.ndarray,
}


def check_form(spec: Spec, namespace: Mapping[str, Any]) -> Message:
    faults, forms = [], {case.call: case.facts["form"] for case in spec.cases}
    given = {name: namespace[name] for name in forms if namespace.get(name, ...) is not ...}
    if not given:
        names = ", ".join(f"`{name}`" for name in forms)
        advice = f"Fill in {names} above, run that cell, then run this one again."
        return Message(
            "waiting", f"{spec.title}: not attempted yet.", [advice, *precision_asked(spec)]
        )
    for name, form in forms.items():
        if name not in given:
            faults.append(f"`{name}` is not written yet.")
        elif not _fits(given[name], form):
            wanted = form if isinstance(form, str) else " or ".join(f'`"{each}"`' for each in form)
            faults.append(f"`{name}` should be {wanted}, and is `{given[name]!r:.60}`.")
    if faults:
        return Message("wrong", f"{spec.title}: not in the right form yet.", faults)
    return Message(
        "noted",
        f"{spec.title}: answered, in the right form.",
        [
            "`check` doesn't say whether this one is right. Your feedback will, after you hand in.",
            *precision_asked(spec),
        ],
    )


def precision_asked(spec: Spec) -> list[str]:
    """Say how exact a Question's numbers must be, if it asks for any."""
    return list(dict.fromkeys(c.facts["precision"] for c in spec.cases if "precision" in c.facts))


def _fits(value: Any, form: str | list[str]) -> bool:
    if isinstance(form, list):
        choices = [choice.strip().casefold() for choice in form]
        return isinstance(value, str) and value.strip().casefold() in choices
    is_scalar_array = isinstance(value, np.ndarray) and not value.ndim
    return isinstance(value.item() if is_scalar_array else value, TYPES.get(form, object))
