"""The layer for an answer that raises an error, or whose arithmetic leaves the real numbers."""

import math
import re

from textcat_utils.checking.causes import cause_of
from textcat_utils.checking.diagnosis.code import Code
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.values import numbers_in
from textcat_utils.checking.outcome import Trial

OF_SHAPES = {"broadcast", "product", "ragged", "array-as-condition", "axis", "sparse-plus-number"}
WARNINGS = {
    r"^divide by zero .* log": "the logarithm of 0",
    r"^divide by zero": "a division by 0",
    r"^invalid value .* log": "the logarithm of a negative number",
    r"^invalid value .* sqrt": "the root of a negative number",
    r"^invalid value .*divide": "a division without an answer, such as 0 / 0",
    r"^invalid value .*multiply": "0 times infinity",
    r"^overflow": "a number too large for its type",
}


def error_remark(trial: Trial, code: Code) -> Remark | None:
    outcome = trial.outcome
    cause = cause_of(outcome.name, outcome.message)
    line = outcome.line if code.has_line(outcome.line) else ""
    if not outcome.line and cause.id == "arguments":
        return Remark(
            "Your function can't take the arguments that the task gives it, or calls one that "
            "can't."
        )
    if not outcome.line and cause.id == "not-callable":
        return Remark("The name that the task asks for holds a value, and not a function.")
    if not outcome.line:  # the error may be a probe's, and have nothing to do with these causes
        return None
    text = cause.text
    if cause.id in OF_SHAPES and "sparse matrix" in outcome.where:
        text += (
            " A value there is a sparse matrix: each of its rows is a "
            "matrix too, and NumPy's functions, such as `np.dot`, don't take it for an array."
        )
    opening = f"{'This line' if line else 'Your code'} stops with an error."
    return Remark(f"{opening} {text}".strip(), line) if text or line else None


def not_finite_remark(trial: Trial, code: Code) -> Remark | None:
    got, wanted = (
        {repr(float(n)) for n in numbers_in(value) if not math.isfinite(n)}
        for value in (trial.outcome.seen, trial.case.expected_value)
    )
    if got <= wanted:
        return None
    text = f"Your result holds {'NaN (not a number)' if 'nan' in got - wanted else 'infinity'}."
    for message, line in trial.outcome.warnings:
        for pattern, meaning in WARNINGS.items():
            if re.search(pattern, message) and code.has_line(line):
                return Remark(f"{text} On this line, NumPy meets {meaning}.", line)
    return Remark(text)
