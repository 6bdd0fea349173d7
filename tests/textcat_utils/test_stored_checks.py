"""The file of checks that is released beside a notebook."""

import json
import tarfile
from pathlib import Path

import pytest

from textcat_utils.checking import stored
from textcat_utils.checking.spec import Spec

RELEASED = Path(__file__).parents[1] / "released" / "course-format-2.tar.xz"


def read(path):
    return {id: Spec.from_json(data) for id, data in stored._read(0, path)["exercises"].items()}


def test_a_file_of_an_earlier_release_keeps_its_advice_and_its_rules(tmp_path):
    with tarfile.open(RELEASED) as archive:
        old = json.load(archive.extractfile("release/01_entropy/01_entropy.checks.json"))
    old["exercises"]["entropy"]["cases"][0]["arguments"]["__rules__"] = ["unchanged"]
    (path := tmp_path / "a.checks.json").write_text(json.dumps(old))
    spec = read(path)["entropy"]
    assert spec.forbid == old["advice"]["entropy"]["forbid"] != []
    assert (spec.cases[0].rules, list(spec.cases[0].arguments)) == (["unchanged"], ["p"])


def test_a_file_is_read_as_it_was_written(tmp_path):
    spec = stored.shipped_spec("bootstrap_interval")
    (path := tmp_path / "a.checks.json").write_bytes(stored.lesson_file([spec], []))
    assert read(path) == {spec.id: spec} and any(case.rules for case in spec.cases)


def test_a_file_of_a_later_release_asks_for_a_newer_kit(tmp_path):
    (path := tmp_path / "a.checks.json").write_text(json.dumps({"format": stored.FORMAT + 1}))
    with pytest.raises(stored.ChecksUnavailable, match="Update the kit"):
        read(path)
