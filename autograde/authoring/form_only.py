"""A Question that counts, as students get it: the form of each answer, and nothing else."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from textcat_utils.checking import stored
from textcat_utils.checking.spec import CaseSpec, Spec

QUOTED = re.compile(r"""(?<!\w)(?:"([^"]*)"|'([^']*)')""")


def form_only(spec: Spec, blank: str, answers: Mapping[str, Any]) -> Spec:
    """`blank` is the student's answer cell. Only the type of each of `answers` is used."""
    cases, precisions = [], {case.call: case.facts.get("precision") for case in spec.cases}
    for name in spec.names:
        facts: dict[str, Any] = {"form": _form(name, blank, answers.get(name))}
        if facts["form"] == "a number" and precisions.get(name):
            facts["precision"] = precisions[name]
        cases.append(CaseSpec(name, name, [name], {}, facts=facts))
    return replace(spec, cases=cases, mistakes=[])


def _form(name: str, blank: str, answer: Any) -> str | list[str]:
    """The choices, where the comment on its line is a list of them; or else a kind of value."""
    line = re.search(rf"^{re.escape(name)}\b[^#\n]*#(.*)", blank, re.MULTILINE)
    comment = line[1] if line else ""
    if choices := ["".join(found) for found in QUOTED.findall(comment)]:
        is_list = choices[1:] and re.fullmatch(r"(\W|or)*", QUOTED.sub("", comment))
        # With 'a number, or "never"', the type would tell which.
        return choices if is_list else "anything"
    if isinstance(answer, bool):
        return "True or False"
    if isinstance(answer, Real):
        return "a number"
    if isinstance(answer, str):
        return "text in quotes"
    return "anything" if answer is None else "a list"


def shipped_forms() -> dict[str, bytes]:
    """Files of `textcat_utils`, by path, to replace those that could confirm a guess."""
    parts = [
        part for path in stored.OUTLINES.glob("*.json") for part in json.loads(path.read_bytes())
    ]
    blanks = {part["id"]: part["blank"] or "" for part in parts}
    files = {}
    for path in sorted(stored.SHIPPED.glob("*.json")):
        if (spec := stored.shipped_spec(path.stem)).concealed:
            content = json.dumps(form_only(spec, blanks.get(spec.id, ""), {}).to_json())
            files[path.relative_to(stored.SHIPPED.parents[1]).as_posix()] = content.encode()
    return files
