"""A student's Markdown as HTML that can run no script, fetch nothing and restyle nothing."""

import functools
import html
import re
from collections.abc import Callable, Sequence
from typing import Any

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograde.grading.intake.pictures import DATA

LONGEST = 100_000  # characters. More is shown as it was typed
NAMES = (
    "a b blockquote br center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark "
    "ol p pre s small span strong sub sup table tbody td tfoot th thead tr u ul"
)
TAGS = frozenset(NAMES.split())
ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    **{cell: {"colspan", "rowspan"} for cell in ("td", "th")},
}
MATH_NAMES = (
    "math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
MATH_TAGS = frozenset(MATH_NAMES.split())
MATH_ATTRIBUTES = {"accent", "display", "displaystyle", "fence", "form", "linethickness"}
MATH_ATTRIBUTES |= {"mathvariant", "movablelimits", "stretchy"}
# The next dollar sign starts another amount or a formula, and no TeX stands before it.
MONEY = re.compile(r"\$\d[^$\\^_=]*(?:\$\d|\s\$\S)")
TABLE_ROW = re.compile(r"^ {0,3}\|.*", re.MULTILINE)
FORMULA_IN_ROW = re.compile(r"(?<![\w`])\$(?!\s|\|\s)[^$`]*(?<!\s)\$(?!\d)")
# A tag with nothing in it that would be dropped, or else any `<`.
TAG = re.compile(
    r"""<(?P<end>/?)(?P<name>\w+)(?:\s+(?:href=["']https?:|src=["']attachment:|(?:alt|width|start|"""
    r"""colspan|rowspan)=["'])[^"'<>]*["'])*\s*/?>|<""",
    re.IGNORECASE,
)


def as_typed(tex: str, alone: bool) -> str:
    fence = "" if tex.startswith("\\begin") else "$$" if alone else "$"
    return html.escape(f"{fence}{tex}{fence}", quote=False)


def safe_html(
    text: str,
    picture: Callable[[str], str | None] = lambda name: None,
    formula: Callable[[str, bool], str] = as_typed,
) -> str:
    """`picture` gives the data address for a name in the text.

    `formula` makes HTML or MathML of TeX, given whether it stands alone.
    """
    if len(text) > LONGEST:
        return f"<pre>{html.escape(text)}</pre>"

    def allowed(tag: str, name: str, value: str) -> str | None:
        if (tag, name) == ("img", "src"):
            return value if DATA.fullmatch(value) else picture(value)
        return value if tag != "a" or value.startswith(("http://", "https://")) else None

    return nh3.clean(
        _markdown().render(text, {"formula": formula}),
        tags={*TAGS, *MATH_TAGS},
        attributes=ATTRIBUTES | dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES),
        attribute_filter=allowed,
        url_schemes={"http", "https", "data", "attachment"},
    )


def notebook_markdown() -> MarkdownIt:
    """Make a parser of a notebook's Markdown. Render with `{"formula": ...}`, as in `safe_html`."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False)
    parser.use(amsmath_plugin)
    parser.inline.ruler.before("math_inline", "money", _read_money)
    parser.core.ruler.before("block", "bars", _spell_out_bars)

    def formula(renderer: Any, tokens: Sequence[Any], at: int, options: Any, env: Any) -> str:
        shown: str = env["formula"](tokens[at].content.strip(), tokens[at].type != "math_inline")
        return f"<p>{shown}</p>" if tokens[at].block else shown

    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, formula)
    return parser


def _read_money(state: Any, silent: bool) -> bool:
    """Take the dollar sign of an amount, as in "$5 and $10", for text."""
    if not MONEY.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def _spell_out_bars(state: Any) -> None:
    """Keep the bar of P(A|B) from ending a table's cell."""

    def in_formula(formula: re.Match[str]) -> str:
        return formula[0].replace("\\|", "\\Vert{}").replace("|", "\\vert{}")

    state.src = TABLE_ROW.sub(lambda row: FORMULA_IN_ROW.sub(in_formula, row[0]), state.src)


@functools.cache
def _markdown() -> MarkdownIt:
    parser = notebook_markdown()

    def raw(renderer: Any, tokens: Sequence[Any], at: int, options: Any, env: Any) -> str:
        """Any other tag is shown as it was typed: `<word>` may be a part of the answer."""

        def kept(tag: re.Match[str]) -> str:
            name, opened = (tag["name"] or "").lower(), env.setdefault("opened", set())
            if name not in (opened if tag["end"] else TAGS):
                return f"&lt;{tag[0][1:]}"
            opened.add(name)
            return tag[0]

        return TAG.sub(kept, tokens[at].content)

    def image(renderer: Any, tokens: Sequence[Any], at: int, *rest: Any) -> str:
        if (place := tokens[at].attrs["src"]).startswith(("http://", "https://")):
            return f'<a href="{html.escape(place)}">A picture at {html.escape(place)}</a>'
        return str(renderer.image(tokens, at, *rest))

    for kind in ("html_inline", "html_block"):
        parser.add_render_rule(kind, raw)
    parser.add_render_rule("image", image)
    return parser
