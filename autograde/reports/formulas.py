"""Convert TeX to MathML, which a browser draws with no script."""

import html
import re
import unicodedata

from latex2mathml.converter import convert

from autograde.grading.safe_text import as_typed

LONGEST_FORMULA = 2000
MACROS = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)")
# TeX that Jupyter draws and the converter gets wrong, and what to give the converter instead.
SPELLINGS = {
    r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|multline)\*?\}": r"\\\1{align*}",
    r"& *(=|\\leq?|\\geq?|\\approx) *&": r"&\1 ",  # as in an eqnarray
    r"\\tag\b": r"\\qquad\\tag",
    r"<": r"\\lt ",  # it would pass these two on as they are
    r">": r"\\gt ",
    r"\\[lr]Vert\b": r"\\|",  # it would stretch the bars of a norm unevenly
    r"\\bar(?![a-z])": r"\\overline",  # its own bar is too small to see
    r"\\arg *(?:\\[,;!] *)?\\(max|min)(?![a-z])": r"\\arg\1",
    r"\\operatorname\*?\{arg *(?:\\[,; ] *)?(max|min)\}": r"\\arg\1 ",
    r"\\arg(?![a-z])": r"\\operatorname{arg}",
    r"\\operatorname\*": r"\\operatorname",
    r"\\label\{[^{}]*\}|\\nonumber\b|\\notag\b": "",
}
TEXT = re.compile(r"\\text\{([^{}]*)\}")
# What the converter writes, and what a browser needs instead.
CORRECTIONS = {
    r"\\lt&#x000A0;": "&lt;",  # inside \text, it leaves these as they are
    r"\\gt&#x000A0;": "&gt;",
    r"\\&": "&amp;",
    r"\\([_%#${}])": r"\1",
    r"\\\|": "‖",  # and after \Big
    r'<mo(?: stretchy="false")?>(&#x0007C;|&#x0002F;)</mo>': r"<mi>\1</mi>",  # no space by | or /
    r"(<mo[^<>]*>(?:&#x0003D;|&#x00028;|&#x0002C;)</mo><mo)(>&#x02212;)": r'\1 form="prefix"\2',
}
STYLED = re.compile(r'<(m[in]) mathvariant="(?!normal)([\w-]+)">(&#x\w+;|\w+)</')


def mathml(tex: str, alone: bool, macros: str = "") -> str:
    """Convert TeX to MathML, or show it as it was typed if that fails.

    A macro can grow without end, so `tex` may define none. Pass only an author's own as `macros`.
    """
    try:
        if len(tex) <= LONGEST_FORMULA and not MACROS.search(tex):
            plain = TEXT.sub(_without_inner_formulas, f"{macros} {tex}".strip())
            for pattern, spelling in SPELLINGS.items():
                plain = re.sub(pattern, spelling, plain)
            if alone:
                plain = re.sub(r"(\\(?:arg)?(?:max|min)) *_", r"\1\\limits_", plain)
            shown = str(convert(plain, display="block" if alone else "inline"))
            for pattern, correction in CORRECTIONS.items():
                shown = re.sub(pattern, correction, shown)
            return STYLED.sub(_with_styled_letters, shown)
    except Exception:  # it has a class of its own for each kind of slip
        pass
    return f"<code>{as_typed(tex, alone)}</code>"


def _without_inner_formulas(text: re.Match[str]) -> str:
    r"""Turn `\text{if $x$ is}` into `\text{if }{x}\text{ is}`."""
    return re.sub(r"(?<!\\)\$([^$]+)\$", r"}{\1}\\text{", text[0]).replace(r"\text{}", "{}")


def _with_styled_letters(element: re.Match[str]) -> str:
    """Use Unicode's bold or other letters, as Chrome ignores the attribute `mathvariant`."""
    tag, style, text = element.groups()
    style, letters = style.replace("bold-", "bold "), ""
    for letter in html.unescape(text):
        name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
        try:
            letters += unicodedata.lookup(f"MATHEMATICAL {style} {name}")
        except KeyError:
            return element[0]
    return f"<{tag}>{letters}</"
