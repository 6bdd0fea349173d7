"""A student edits, deletes, restarts and runs cells at random. What we say must stay true."""

import contextlib
import json
import os
import random
import re
from collections import Counter

import pytest
from kernel_tools import Student
from lesson_tools import key_of, master

from autograde.grading.submission import grade_submission

LESSON = "01_entropy"
SEEDS = int(os.environ.get("TEXTCAT_SEEDS", "2"))
STEPS = 45
ANSWERS = master(LESSON).by_exercise("answer")
EXERCISES = ["class_distribution", "entropy", "entropy_intuition", "expected_entropy", "gain_ratio"]
SUM = "def entropy(p):\n    return -sum(q * {} for q in p if q > 0)"
VERSIONS = {
    "class_distribution": [
        "def class_distribution(labels):\n    return dict(Counter(labels))",
        "def class_distribution(xs):\n    return {x: n / len(xs) for x, n in Counter(xs).items()}",
    ],
    "entropy": [
        "import math\n" + SUM.format("math.log2(q)"),
        SUM.format("math.log2(q)"),
        SUM.format("np.log(q)"),
        SUM.format("log(q)"),
        SUM.format("np.log(q) / UNIT"),
        SUM.format("np.log(q) / np.log(BASES[-1])"),
        "print(BASES)\n" + SUM.format("np.log2(q)"),
        SUM.format("np.log2(q"),
        "1 / 0\n" + SUM.format("np.log2(q)"),
    ],
    "entropy_intuition": [
        'bits_for_eight_topics = entropy([1 / 8] * 8)\nmore_uncertain_desk = "b"',
        'bits_for_eight_topics = 8\nmore_uncertain_desk = "b"',
        "bits_for_eight_topics = 3",
    ],
    "expected_entropy": [
        "def expected_entropy(values, labels):\n    return 0.5",
        f"def log(x):\n    return 0\n{ANSWERS['expected_entropy'].source}",
        f"import math\n{ANSWERS['expected_entropy'].source}",
    ],
    "gain_ratio": ["def gain_ratio(values, labels):\n    return information_gain(values, labels)"],
}
SCRATCH = [
    "import math",
    "from math import *",
    "from math import log2 as log",
    "def log(x):\n    return np.log2(x)",
    "def log(x):\n    return np.log10(x)",
    "UNIT = math.log(2)",
    "UNIT = np.log(2)",
    "UNIT = 1",
    "BASES = [2]",
    "BASES.append(10)",
    "del log",
    "sum = 0",
    "entropy = (",
    SUM.format("np.log2(q)"),
    SUM.format("np.log10(q)"),
]


class Wanderer:
    """A student who does anything that JupyterLab allows, and saves after each change."""

    def __init__(self, student, rng):
        self.student, self.rng, self.added = student, rng, 0

    @property
    def cells(self):
        return self.student.notebook["cells"]

    def own_cell(self):
        answers = [f"{id}-answer" for id in EXERCISES]
        return self.rng.choice([c for c in self.cells if c["id"] in answers or "new" in c["id"]])

    def run_down_to(self, last=None):
        for cell in self.cells:
            if cell["id"] == last:
                break
            if cell["cell_type"] == "code" and cell["id"] != "progress":
                self.student.type(cell["source"], cell["id"])

    def write(self, cell, source, kind="code"):
        """Runs it before saving, after saving, or not at all."""
        when = self.rng.choice(["before", "after", "never"]) if kind == "code" else "never"
        cell.update(source=source, cell_type=kind)
        if when == "before":
            self.student.type(source, cell["id"])
        self.student.save()
        if when == "after":
            self.student.type(source, cell["id"])

    def edit(self):
        cell = self.own_cell()
        if (id := cell["id"].removesuffix("-answer")) in VERSIONS:
            right, blank = ANSWERS[id].source, ANSWERS[id].blank
            self.write(cell, self.rng.choice([*VERSIONS[id], right, right, right, blank]))
        else:
            self.write(cell, self.rng.choice(SCRATCH))

    def add(self):
        self.added += 1
        places = [cell["id"] for cell in self.cells if cell["cell_type"] == "code"]
        place = self.rng.choice(places[1 : self.rng.choice([8, len(places)])])
        self.student.add(f"new{self.added}", "", place)
        self.write(self.student.cell(f"new{self.added}"), self.rng.choice(SCRATCH))

    def spoil(self):
        cell, how = self.own_cell(), self.rng.choice(["clear", "markdown", "delete", "move"])
        if how == "clear":
            self.write(cell, "")
        elif how == "markdown":
            self.write(cell, cell["source"], "markdown")
        elif how == "delete" and "new" in cell["id"]:
            self.student.delete(cell["id"])
        else:
            self.cells.remove(cell)
            self.cells.insert(self.rng.randrange(2, len(self.cells) // 2), cell)
            self.student.save()

    def run_one(self):
        if (cell := self.own_cell())["cell_type"] == "code":
            self.student.type(cell["source"], cell["id"])

    def restart(self):
        self.student.restart()
        self.student.run("setup-01")

    def step(self):
        ways = [self.edit, self.add, self.spoil, self.run_one, self.run_down_to, self.restart]
        self.rng.choices(ways, [12, 7, 4, 6, 3, 1])[0]()

    def follow(self, advice, exercise):
        """Does what `check` says, as far as a student can without writing anything new."""
        assert not re.search(r"undo|delete (it|that cell|the cell)|\bdel\b", advice, re.IGNORECASE)
        begins = re.search(r"begins `(.*?)…?`", advice)
        named = [c for c in self.cells if begins and c["source"].strip().startswith(begins[1])]
        if "choose Code" in advice:
            for cell in named:
                self.write(cell, cell["source"])
        elif call := re.search(r"`(from (textcat_utils|builtins) import .*?)`", advice):
            for given in self.student.type(call[1], "advised").payload:
                assert given["replace"]  # only the cell that holds the call, which is new
        elif "Restart Kernel" in advice:
            self.restart()
            self.run_down_to(f"{exercise}-test")
        elif "Run All Above" in advice:
            self.run_down_to(f"{exercise}-test")
        else:
            for cell in named:
                self.student.type(cell["source"], cell["id"])


def without_figures():
    notebook = json.loads(json.dumps(master(LESSON).solved_version()))
    slow = re.compile("figures\\.|stories|tables|sklearn")
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if "nbgrader" in cell["metadata"] or not slow.search(cell["source"])
    ]
    return notebook


def graded(student, launcher):
    files = {student.path.name: student.path.read_bytes()}
    result = grade_submission(key_of(LESSON), files, launcher).result
    return {each.id: each for each in result.exercises}


def holds(said, result):
    """Says whether a line of `check` or `progress` agrees with the grader's result."""
    if said.startswith("✓"):
        return result.score == result.points
    if said.startswith("✗"):
        return result.score != result.points
    return "not attempted" not in said or not result.score


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_verdict_contradicts_the_grader(seed, tmp_path, student_python, launcher):
    path, seen = tmp_path / f"{LESSON}.ipynb", Counter()
    with contextlib.closing(Student(student_python, path, without_figures())) as student:
        wanderer = Wanderer(student, random.Random(seed))
        wanderer.run_down_to()
        assert student.run("progress").text.startswith("✓ Finished")
        for _ in range(STEPS):
            wanderer.step()
            results = graded(student, launcher)
            own = [cell["source"] for cell in wanderer.cells if cell["cell_type"] == "code"]
            notebook = "\n---\n".join(own)
            listed = student.run("progress").lines
            for result in results.values():
                [row] = [line.strip() for line in listed if line[4:].startswith(f"{result.title}:")]
                assert holds(row, result), f"{row}\n{notebook}"
            if "Finished" in listed[0]:
                assert all(each.score == each.points for each in results.values())
            exercise = wanderer.rng.choice(EXERCISES)
            said = student.run(f"{exercise}-test").text
            verdict = next(line for line in said.splitlines() if results[exercise].title in line)
            assert holds(verdict, results[exercise]), f"{said}\n{notebook}"
            seen[verdict[0]] += 1
            texts = [cell["source"] for cell in wanderer.cells]
            wanderer.follow(said, exercise)
            assert [cell["source"] for cell in wanderer.cells] == texts
        student.notebook = without_figures()
        student.save()
        wanderer.restart()
        wanderer.run_down_to()
        assert student.run("progress").text.startswith("✓ Finished")
    assert seen["✓"] and seen["○"], seen
