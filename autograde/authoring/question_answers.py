"""Compare a Question's answers through digests, with a tolerance that suits each number."""

import hashlib
import math
from numbers import Real
from typing import Any

USUAL_PLACES = 2
USUAL_PRECISION = (
    "Give a number that is not exact to 2 decimal places, or to 2 digits if it is below 0.005."
)


def facts_of(answer: Any, salt: str, decimals: int | None) -> dict[str, Any]:
    """Return what `digests` needs for this answer, and what to tell students of its precision."""
    facts = {"salt": salt, "scale": _scale(answer, salt, decimals)}
    if isinstance(answer, Real) and not isinstance(answer, bool):
        given = (
            f"Give a number that is not exact to {decimals} decimal place{'s' * (decimals != 1)}."
        )
        facts["precision"] = USUAL_PRECISION if decimals is None else given
    return facts


def _scale(answer: Any, salt: str, decimals: int | None) -> Any:
    """Return, for each number, a grid that has the answer in the middle of one of its steps."""
    if isinstance(answer, str) or answer is None:
        return None
    if not isinstance(answer, Real) and getattr(answer, "ndim", None) != 0:
        return [_scale(item, salt, decimals) for item in answer]
    number = float(answer)
    if not math.isfinite(number):
        return None
    asked = USUAL_PLACES if decimals is None else decimals
    places = asked
    if number and (decimals is None or not round(number, asked)):
        places = max(asked, 1 - math.floor(math.log10(abs(number))))  # 2 significant digits
    step = 10.0**-places
    offset = round(number / step - round(number / step), 6) + 0.0
    plain = {"step": step, "offset": offset, "right": "", "rounded": []}
    # Either way of rounding to the places that were asked for is right, unless it gives 0.
    rounded = {round(number + nudge, asked) for nudge in (-1e-12, 1e-12)} - {0.0}
    others = [value for value in sorted(rounded) if abs(value - number) > step / 2 * (1 + 1e-6)]
    exact = [digests(repr(value), salt, None) for value in others]
    return plain | {"right": digests(number, salt, plain), "rounded": exact}


def digests(result: Any, salt: str, scale: Any) -> Any:
    """Return the digest of a result, which is the right answer's if it is close enough."""

    def digest(text: str) -> str:
        return hashlib.sha256(f"{salt}={text}".encode()).hexdigest()[:16]

    if isinstance(result, str):
        return digest(repr(result.strip().casefold()))
    if isinstance(result, list):
        scales = scale if isinstance(scale, list) else []
        scales = scales + [None] * len(result)
        return [digests(item, salt, its) for item, its in zip(result, scales)]
    if not isinstance(scale, dict) or not math.isfinite(result):
        return digest(repr(result))
    place = result / scale["step"] - scale["offset"]
    near = [digest(str(round(place + nudge))) for nudge in (0, -1e-5, 1e-5)]  # both edges count
    is_rounded = digests(repr(round(float(result), 12)), salt, None) in scale["rounded"]
    return scale["right"] if is_rounded or scale["right"] in near else near[0]
