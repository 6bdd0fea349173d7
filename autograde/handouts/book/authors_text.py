"""Turn an author's Markdown and HTML into HTML that runs no script and loads nothing remote."""

import functools
import html
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import nh3
import pygments
from markdown_it import MarkdownIt
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from autograde.grading.safe_text import MATH_ATTRIBUTES, MATH_TAGS, MONEY, notebook_markdown
from autograde.handouts.book.book_page import parsed
from autograde.handouts.book.formula_layout import lay_out_formulas
from autograde.reports.formulas import mathml

# As in \newcommand{\norm}[1]{\lVert #1 \rVert}, with braces up to three deep.
DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\*?\s*(?:\{\\\w+\}|\\\w+)[\s\[\]#\d]*"
    r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
)
NOT_DISPLAYED = re.compile(r"display *: *none|visibility *: *hidden", re.IGNORECASE)
FORMULA_IN_HTML = re.compile(rf"\$\$([^$]+)\$\$|(?!{MONEY.pattern})\$(?!\s)([^$]+)(?<!\s)\$")
EMBEDDED = ["img", "iframe", "video", "audio", "embed", "object"]
FORMULA_TAGS = {*MATH_TAGS, "menclose"}
TAGS = (nh3.ALLOWED_TAGS | FORMULA_TAGS | {"tfoot"}) - {"map", "area"}
LAYOUT_OF_FORMULAS = {"columnalign", "depth", "height", "lspace", "rspace", "width", "minsize"}
LAYOUT_OF_FORMULAS |= {"maxsize", "notation", "scriptlevel"}
ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    **dict.fromkeys(FORMULA_TAGS, MATH_ATTRIBUTES | LAYOUT_OF_FORMULAS),
    "*": {"class", "id", "style", "title"},
    "a": {"href", "name"},
}


class AuthorsText:
    """Renders the texts of one page, in order, as a macro holds for all the formulas below it."""

    def __init__(self) -> None:
        self.remarks: list[str] = []
        self._macros = ""

    def markdown(self, text: str) -> str:
        return self.html(_parser().render(text, {"formula": self._formula}))

    def html(self, text: str) -> str:
        """Keep what is safe. What would be loaded from another host becomes a link to it."""
        soup = parsed(text)
        for element in soup.select("[hidden], [style]"):
            if element.has_attr("hidden") or NOT_DISPLAYED.search(str(element["style"])):
                element.extract()
        for element in soup.find_all(EMBEDDED):
            source = element.find("source") or element
            address = str(source.get("src") or source.get("data") or "").strip()
            if element.name == "img" and not is_remote(address):
                element["alt"] = element.get("alt") or "A picture"
            elif address and not address.startswith("data:"):
                link = soup.new_tag("a", href=address)
                link.string = str(element.get("alt") or element.get("title") or address)
                element.replace_with(link.get_text() if element.find_parent("a") else link)
                self.remarks.append(f"{address[:100]} is a link, and is not shown in the page.")
        # A table scrolls sideways on a narrow screen, so that the whole page does not.
        for table in soup.find_all("table"):
            table.wrap(soup.new_tag("div", attrs={"class": "wide-table"}))
        lay_out_formulas(soup)
        return nh3.clean(
            str(soup),
            tags=TAGS,
            attributes=ATTRIBUTES,
            attribute_filter=_safe_value,
            url_schemes={"http", "https", "mailto", "data", "attachment"},
            filter_style_properties={"text-align", "font-weight", "font-style", "width"},
        )

    def _formula(self, tex: str, alone: bool) -> str:
        for definition in DEFINITION.findall(tex):
            # The converter knows only these spellings.
            plain = definition.replace("renewcommand", "newcommand").replace("*{", "{", 1)
            self._macros += plain
        tex = DEFINITION.sub("", tex).strip()
        if not tex:
            return ""
        shown = mathml(tex, alone, self._macros)
        if shown.startswith("<code>") or re.search(r"\\[^<]", shown):
            self.remarks.append(f"The formula `{' '.join(tex.split())[:60]}` could not be drawn.")
        return shown


def is_remote(address: str) -> bool:
    """Say whether a browser would look for this address outside the book."""
    try:
        parts = urlsplit(address.replace("\\", "/"))
    except ValueError:
        return True
    return bool(parts.netloc) or parts.scheme not in ("", "data", "attachment")


def highlighted(code: str, language: str) -> str:
    """Return code as HTML, in the form for which the theme has light and dark colours."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return f'<div class="highlight"><pre>{html.escape(code)}</pre></div>'
    return str(pygments.highlight(code, lexer, HtmlFormatter()))


def _safe_value(tag: str, name: str, value: str) -> str | None:
    if name == "src" and is_remote(value):
        return None
    return None if name == "href" and value.strip().lower().startswith("data:") else value


@functools.cache
def _parser() -> MarkdownIt:
    parser = notebook_markdown()

    def code(renderer: Any, tokens: Sequence[Any], at: int, options: Any, env: Any) -> str:
        return highlighted(tokens[at].content, tokens[at].info.strip())

    def raw(renderer: Any, tokens: Sequence[Any], at: int, options: Any, env: Any) -> str:
        """Draw the formulas inside a block of HTML, as Jupyter does."""

        def formula(found: re.Match[str]) -> str:
            return str(env["formula"](html.unescape(found[1] or found[2]), bool(found[1])))

        text: str = tokens[at].content
        return text if re.search("<(pre|code)", text) else FORMULA_IN_HTML.sub(formula, text)

    parser.add_render_rule("fence", code)
    parser.add_render_rule("html_block", raw)
    return parser
