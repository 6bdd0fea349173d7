"""Set a page's formulas as a book would, also on a narrow screen."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

LONGEST_IN_A_LINE = 20  # signs of a formula that are sure to fit on a phone
THIN_SPACE, WIDE_SPACE = "0.167em", "2em"  # TeX's \, and \qquad


def lay_out_formulas(soup: BeautifulSoup) -> None:
    for formula in soup.find_all("math"):
        for sign in formula.find_all(["mi", "mo"]):
            if sign.get_text() in ("′", "″"):
                sign["class"] = "prime"
            elif sign.name == "mi" and re.fullmatch("[a-z]{2,}", sign.get_text()):
                _space_function(sign, soup)
        if formula.get("display") == "block":
            formula.wrap(soup.new_tag("span", attrs={"class": "formula"}))
            _split_at_wide_spaces(formula, soup)
        elif len(formula.get_text()) > LONGEST_IN_A_LINE:
            formula.wrap(soup.new_tag("span", attrs={"class": "long-formula"}))
        else:
            _keep_with_punctuation(formula, soup)


def _space_function(name: Tag, soup: BeautifulSoup) -> None:
    """Put a thin space between a function's name and its neighbours, as in "p log p"."""
    function = name
    if (
        name.parent
        and name.parent.name in ("msub", "msup", "msubsup")
        and not name.previous_sibling
    ):
        function = name.parent
    if function.parent is None or function.parent.name not in ("mrow", "mtd"):
        return
    before, after = function.find_previous_sibling(), function.find_next_sibling()
    if before and (before.name != "mo" or before.get_text() in ")]"):
        function.insert_before(soup.new_tag("mspace", width=THIN_SPACE))
    if after and after.name != "mo":
        function.insert_after(soup.new_tag("mspace", width=THIN_SPACE))


def _split_at_wide_spaces(formula: Tag, soup: BeautifulSoup) -> None:
    """Make a formula of each equation on a line, so that a phone can put one below the other."""
    for space in reversed(formula.select(f':scope > mrow > mspace[width="{WIDE_SPACE}"]')):
        rest = soup.new_tag("math", display="block")
        rest.extend(space.find_next_siblings())
        space.decompose()
        formula.insert_after(rest)


def _keep_with_punctuation(formula: Tag, soup: BeautifulSoup) -> None:
    """Keep a full stop after a formula from starting the next line."""
    text = formula.next_sibling
    if isinstance(text, NavigableString) and text.startswith(tuple(".,;:?)")):
        formula.wrap(soup.new_tag("span", attrs={"class": "unbroken"})).append(text[0])
        text.replace_with(text[1:])
