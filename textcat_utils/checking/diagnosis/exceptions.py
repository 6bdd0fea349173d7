"""The layer for an answer that raises an error, or whose arithmetic leaves the real numbers."""

import math
import re
from collections.abc import Collection

from textcat_utils.checking.causes import cause_of
from textcat_utils.checking.diagnosis.remark import Remark
from textcat_utils.checking.diagnosis.values import numbers_in
from textcat_utils.checking.outcome import Trial

OF_SHAPES = {"broadcast", "product", "ragged", "array-as-condition", "axis"}
WARNINGS = {
    r"^divide by zero .* log": "takes the logarithm of 0",
    r"^divide by zero": "divides by 0",
    r"^invalid value .* log": "takes the logarithm of a negative number",
    r"^invalid value .* sqrt": "takes the root of a negative number",
    r"^invalid value .*divide": "divides 0 by 0, or infinity by infinity",
    r"^invalid value .*multiply": "multiplies 0 by infinity",
    r"^overflow": "makes a number that is too large for its type",
}


def error_remark(trial: Trial, own_lines: Collection[str]) -> Remark | None:
    """Only one of `own_lines` is quoted: any other is a sound function's, or is forged."""
    outcome = trial.outcome
    cause = cause_of(outcome.name, outcome.message)
    line = next((each for each in [outcome.line, *outcome.callers] if each in own_lines), "")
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
    still_sparse = "sparse matrix" in outcome.where and ".toarray(" not in line
    if still_sparse and (cause.id in OF_SHAPES or "np.dot(" in line):
        text += (
            " One of the values is a sparse matrix. Each of its rows is a matrix too, and NumPy's "
            "functions, such as `np.dot`, don't treat it as an array."
        )
    subject = "This line" if line == outcome.line else "A call on this line"
    text = f"{subject if line else 'Your code'} stops with an error. {text}".strip()
    return Remark(text, line) if cause.text or line else None


def not_finite_remark(trial: Trial, own_lines: Collection[str]) -> Remark | None:
    got, wanted = (
        {repr(float(n)) for n in numbers_in(value) if not math.isfinite(n)}
        for value in (trial.outcome.seen, trial.case.expected_value)
    )
    if got <= wanted:
        return None
    text = f"Your result holds {'NaN (not a number)' if 'nan' in got - wanted else 'infinity'}."
    for message, line in trial.outcome.warnings:
        for pattern, meaning in WARNINGS.items():
            if re.search(pattern, message) and line in own_lines:
                return Remark(f"{text} This line {meaning}.", line)
    return Remark(text)
