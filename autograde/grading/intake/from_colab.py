"""What a trip through Colab adds to a notebook. None of it is the student's work, or damage."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

# The cell that a kit puts first. Students keep old copies, so this shape is for good.
SET_UP = "_set_up_colab"
CELL = re.compile(rf"\A(?:#.*\n)?def {SET_UP}\(.*\n(?:(?: .*)?\n)+{SET_UP}\(.*\s*")


def without_set_up(source: str) -> str:
    """Whatever the student wrote below it stays."""
    return CELL.sub("", source)


def with_released_names(files: Mapping[str, bytes], names: Sequence[str]) -> dict[str, bytes]:
    """Colab calls a student's notebook `Copy_of_NAME`, or the like in their language."""
    meant = {}
    for name, content in files.items():
        path = PurePosixPath(name)
        fits = [each for each in names if _letters(each) in _letters(path.name)]
        ours = fits and path.suffix == ".ipynb" and SET_UP.encode() in content
        meant[name] = str(path.with_name(max(fits, key=len))) if ours else name
    # Rival copies keep their names, so that a report can tell them apart.
    claims = Counter(meant.values())
    return {new if claims[new] == 1 else old: files[old] for old, new in meant.items()}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.removesuffix(".ipynb"))
