"""Other forms in which a function's arguments might have come. Code may be right for one."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from textcat_utils.checking.diagnosis.remark import listed
from textcat_utils.checking.spec import CaseSpec

# The same values, held in another way.
CONTAINERS = {
    "in the form of a NumPy array": "(_.toarray() if hasattr(_, 'toarray') else np.array(_))",
    "in the form of a Python list": "_.tolist()",
    "as floats, in place of integers": "_.astype(float)",
}
# Other values. Code that misreads an argument so fails in most cases, and not just in a few.
FORMS = {
    "with rows and columns swapped": "(np.transpose(_).tolist() if type(_) is list else _.T)",
    "with rows and columns each in reverse order": "[row[::-1] for row in _[::-1]]",
    "in reverse order": "_[::-1]",
    "already sorted": "sorted(_)",
    "as 0 and 1, in place of -1 and +1": "((_ + 1) // 2 if set(_) <= {-1, 1} else None)",
    "as -1 and +1, in place of 0 and 1": "(2 * _ - 1 if set(_) <= {0, 1} else None)",
    "as logarithms": "np.log(_)",
    "with the logarithms undone": "np.exp(_)",
    "as shares that add up to 1": "(np.array(_) / np.sum(_)).tolist()",
    "only as present or absent": "((_ > 0) * 1)",
    "in lower case": "_.lower()",
}
# Done to several arguments at once, these fit by chance.
FORMS_OF_ONE = {
    "with the opposite sign": "(-_)",
    "as 1 over the value": "(1 / _)",
    "as 1 minus the value": "(1 - _)",
    "greater by 1": "(_ + 1)",
    "less by 1": "(_ - 1)",
}


def misreadings(
    cases: list[CaseSpec], *, most_fail: bool
) -> Iterator[tuple[str, Iterator[CaseSpec]]]:
    """Yield words to follow "if it were given", and the cases as they would then be."""
    names = [n for n in cases[0].arguments if all(n in case.arguments for case in cases)]
    must_stay_sparse = any("sparse" in case.rules for case in cases)
    forms = {
        words: f for words, f in CONTAINERS.items() if not (must_stay_sparse and "toarray" in f)
    }
    forms |= FORMS if most_fail else {}
    of_one = forms | FORMS_OF_ONE if most_fail else forms
    pairs = list(itertools.combinations(names, 2))
    for one, other in pairs if most_fail else ():
        yield f"`{one}` and `{other}` the other way round", _recast(cases, {one: other, other: one})
    for chosen in dict.fromkeys([*((name,) for name in names), *pairs[:6], tuple(names)]):
        for words, form in (forms if chosen[1:] else of_one).items() if chosen else ():
            changes = {name: re.sub(r"\b_\b", name, form) for name in chosen}
            yield f"{listed([f'`{name}`' for name in chosen])} {words}", _recast(cases, changes)


def _recast(cases: list[CaseSpec], changes: dict[str, str]) -> Iterator[CaseSpec]:
    for case in cases:
        call = ast.parse(case.call.strip(), mode="eval")
        for node in ast.walk(call):
            if isinstance(node, ast.Name):
                node.id = changes.get(node.id, node.id)  # `unparse` writes out whatever it is given
        # The rules are about the arguments as they really come.
        yield replace(case, call=ast.unparse(call), rules=[])
