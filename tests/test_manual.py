"""The manual's links lead somewhere, and the commands that it shows exist."""

import re
from pathlib import Path

import pytest
import typer

from autograde.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags_of(command):
    return {flag for each in command.params for flag in [*each.opts, *each.secondary_opts]}


@every_page
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


@every_page
def test_every_command_that_is_shown_exists_with_its_flags(page):
    shown = re.findall(r"(?:^|`|bin/)textcat ([a-z]+)([^`#\n]*)", page.read_text("utf-8"), re.M)
    for name, rest in shown:
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags_of(COMMANDS[name]), name + rest
