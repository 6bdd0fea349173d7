"""Fill in a template. Every value is escaped, unless a filter here has made it into HTML."""

import functools
import re
from typing import Any

import jinja2
import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograde.reports.marked_cells import output_of
from autograde.reports.prose import answer, illustrated, markdown

LONGEST_TEXT = 20_000


def render(template: str, home: str = "autograde.reports", /, **values: Any) -> str:
    """Render a template. `home` is the package whose templates come before these."""
    page = _environment(home).get_template(template).render(values)
    return page.encode(errors="replace").decode()  # JSON can hold half a character, and UTF-8 can't


def clip(text: str) -> str:
    left = len(text) - LONGEST_TEXT
    return text if left <= 0 else f"{text[:LONGEST_TEXT]}\n… and {left:,} more characters"


@functools.lru_cache(maxsize=2048)
def python(code: str) -> Markup:
    return Markup(pygments.highlight(clip(code), PythonLexer(), HtmlFormatter(nowrap=True)))


def ticks(text: str) -> Markup:
    """Show what is in `backticks` as code, as in what `check` says."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Rounded up to a minute, as a minute more can cost a day's penalty."""
    hours, minutes = divmod(-(-seconds // 60), 60)
    days, hours = divmod(hours, 24)
    units = [(days, "day"), (hours, "hour"), (minutes, "minute")]
    return " ".join(counted(count, unit) for count, unit in units if count)


@functools.cache
def _environment(home: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(list(map(jinja2.PackageLoader, (home, "autograde.reports")))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (
        clip,
        python,
        markdown,
        illustrated,
        answer,
        output_of,
        ticks,
        number,
        percent,
        counted,
        duration,
    )
    environment.filters.update({function.__name__: function for function in filters})
    return environment
