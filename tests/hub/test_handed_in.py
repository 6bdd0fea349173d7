"""The students' panel and the grader agree on which work is the same."""

import itertools

from class_tools import as_bytes, cell, solved

from autograde.grading.basis import work_digest
from autograde.grading.limits import TextcatLimits
from autograde.hub.assignments.handed_in import work_in
from autograde.hub.configuration import write_files


def test_work_is_the_same_for_the_panel_just_when_it_is_for_the_grader(tmp_path):
    spaced, other = solved(), solved(entropy="x = 1")
    cell(spaced, "entropy-answer")["source"] += "  \n\n"
    spaced["metadata"]["saved"] = "again"
    first = {"a.ipynb": as_bytes(solved())}
    works = [
        first,
        {"renamed.ipynb": as_bytes(spaced)},
        first | {"a.checks.json": b"{}"},
        first | {"copy.ipynb": as_bytes(spaced)},
        first | {"helper.py": b"x = 1"},
        first | {"helper.py": b"x = 2"},
        {"a.ipynb": as_bytes(other)},
        {"a.ipynb": b"{"},
    ]
    digests = []
    for number, files in enumerate(works):
        litter = {"timestamp.txt": b"%d" % number, ".hidden/x": b"%d" % number}
        write_files(tmp_path / str(number), files | litter)
        digests.append((work_in(tmp_path / str(number)), work_digest(files, TextcatLimits())))
    for (ours, graders), (ours_too, graders_too) in itertools.combinations(digests, 2):
        assert (ours == ours_too) == (graders == graders_too)
    assert len(set(digests)) == 5
