from dataclasses import dataclass


@dataclass(frozen=True)
class Remark:
    """Something true of a wrong answer.

    Feedback pages show it, and a result could spell out a hidden case. So `text` holds only our
    own words, names from the exercise, and pieces of the student's source.
    """

    text: str
    line: str = ""  # of the student's source

    def __str__(self) -> str:
        return f"{self.text} The line: `{self.line}`" if self.line else self.text


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
