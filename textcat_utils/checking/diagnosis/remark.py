from dataclasses import dataclass


@dataclass(frozen=True)
class Remark:
    """Something true of a wrong answer.

    Feedback pages show it, and a result could spell out a hidden case. So `text` holds only our
    own words, names from the exercise, and pieces of the student's source.
    """

    text: str
    line: str = ""  # of the student's source


def merged(remarks: list[Remark]) -> list[Remark]:
    """Those about the same line as one, so that the line is quoted once."""
    texts: dict[str, dict[str, None]] = {}
    for remark in remarks:
        texts.setdefault(remark.line, {})[remark.text] = None
    return [Remark(" ".join(its), line) for line, its in texts.items()]


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def continued(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
