"""Small ordinary assignments, and students' notebooks with the habits of real ones."""

import re

from author_tools import labelled
from class_tools import cell, insert_after
from nbformat.v4 import new_code_cell

SETUP = "import sys, logging, warnings\nimport numpy as np\nimport matplotlib.pyplot as plt"
# For each kind of problem: right answers, wrong ones, and tests. N stands for its number.
PROBLEMS = [
    (
        [
            "def fN(x):\n    return x * x",
            "fN = lambda x: x**2",
            "def fN(x, seen=[]):\n    seen.append(x)\n    return x * x",
        ],
        ["def fN(x):\n    print(x * x)", "def fN(x):\n    return x * abs(x)", "def fN(x) return 1"],
        [
            "assert fN(3) == 9\n### BEGIN HIDDEN TESTS\nassert fN(-2) == 4\n### END HIDDEN TESTS",
            "sum(fN(x) == x * x for x in (-1, 2))",
            "assert fN(-3) == 9\nfN(1);",
            "assert fN(-3) == 9\nprint('ok')\n'passed'",
            "assert fN(-3) == 9\ndisplay(1)",
            "assert fN(-3) == 9\nassert 'while' not in In[-2] + _i",
            "import inspect\nassert fN(-3) == 9 and 'x' in inspect.getsource(fN)",
            "%time assert fN(-3) == 9",
        ],
    ),
    (
        [
            "vN = np.arange(4) ** 2",
            "vN = []\nfor i in range(4):\n    vN += [i * i]",
            "np.arange(4) ** 2\nvN = [0, 1, 4, 9]",
        ],
        ["vN = np.arange(4) * 2", "vN = [0, 1, 4]", "vN = [0, 1, 4, 9]\ndel vN"],
        [
            "np.testing.assert_array_equal(vN, [0, 1, 4, 9])",
            "assert list(vN) == [0, 1, 4, 9]\nvN[0] = 5",
            "1.5 * (list(vN) == [0, 1, 4, 9]) + 0.5 * (len(vN) == 4)",
            "assert sum(vN) == 14\nlen(vN) > 0",
            "assert sum(vN) == 14\nnp.float64(1)",
        ],
    ),
    (
        [
            "plt.plot([1, 4, 9])\naxN = plt.gca()",
            "plt.plot([1, 2])\nplt.show()\nplt.plot([1, 4, 9])\naxN = plt.gca()",
            "_, axN = plt.subplots()\naxN.plot([1, 4, 9])\nplt.show()",
        ],
        [
            "plt.plot([1, 2])\nplt.plot([1, 4, 9])\naxN = plt.gca()",
            "plt.plot([1, 4, 9])\nplt.show()\naxN = plt.gca()",
        ],
        ["assert len(axN.lines) == 1", "assert len(axN.lines) == 1 and not plt.get_fignums()"],
    ),
    (
        [
            "class CN:\n    step = 2\n    def next(self, x):\n        return x + self.step",
            "from dataclasses import dataclass\n@dataclass\n"
            "class CN:\n    step: int = 2\n    def next(self, x):\n        return x + self.step",
        ],
        ["class CN:\n    def next(self, x):\n        return x + 1", "class CN:\n    pass"],
        [
            "assert CN().next(1) == 3",
            "import pickle\nassert pickle.loads(pickle.dumps(CN())).next(1) == 3",
        ],
    ),
]
# What a student puts around an answer, which stands in place of {}.
AROUND = [
    "%%time\n{}",
    "%%capture\n{}",
    "%matplotlib inline\n{}",
    "!echo hello\n{}",
    "print('x' * 50_000)\n{}",
    "print('debug', file=sys.stderr)\n{}",
    "1 / 0\n{}",
    "{}\n1 / 0",
    "{}\nraise NotImplementedError()",
    "import asyncio\nawait asyncio.sleep(0)\n{}",
    "from multiprocessing.pool import ThreadPool\nThreadPool(2).map(abs, [1])\n{}",
    "from concurrent.futures import ThreadPoolExecutor\n"
    "list(ThreadPoolExecutor().map(abs, [1]))\n{}",
    "from IPython.display import HTML, clear_output\nclear_output()\ndisplay(HTML('<b>x</b>'))\n{}",
    "open('notes.txt', 'w').write('x')\n{}",
    "logging.warning('starting')\n{}",
    "np.random.seed(1)\n{}\n# YOUR CODE HERE",
    "len?\n{}",
]
# Cells of the student's own, above a test or below it.
SCRATCH = [
    "vN[1] = 7",
    "CN.step = 5",
    "axN.plot([0, 0])",
    "def fN(x):\n    return 0",
    "np.seterr(all='raise')",
    "plt.plot([5, 6])",
    "sum = 3",
    "undefined_name",
    "6 * 7",
    "print(_, Out)",
    "%xmode Minimal",
    "%reset_selective -f ^[fv]N",
    "def fN(x, old=fN):\n    logging.warning('called')\n    return old(x)",
    "def fN(x, old=fN):\n    print('called', file=sys.stderr)\n    return old(x)",
    "sys.exit()",
]
# Where we differ from nbgrader on purpose, as docs/authoring.md lists. Our mark is never lower.
FORGIVEN = [
    "import not_installed_here\n{}",
    "open('/home/me/data.csv')\n{}",
    "{}\n_first_N = fN\ndef fN(x):\n    warnings.warn('old')\n    return _first_N(x)",
]


def assignment_and_work(rng):
    """Return a master's cells, and a function that fills in its student version.

    That function returns the ids of the tests on which our mark may be the higher one.
    """
    problems = [rng.choice(PROBLEMS) for _ in range(rng.randint(2, 4))]
    cells = [labelled("locked", "setup", SETUP)]
    for number, (right, _, tests) in enumerate(problems):
        answer = "### BEGIN SOLUTION\n" + _numbered(right[0], number) + "\n### END SOLUTION"
        cells.append(labelled("answer", f"a{number}", answer))
        cells.append(labelled("test", f"t{number}", _numbered(rng.choice(tests), number), 2))

    def fill_in(notebook):
        forgiven = set()
        for number, (right, wrong, _) in enumerate(problems):
            if rng.random() < 0.1:
                continue
            answer, chance = rng.choice(right if rng.random() < 0.7 else wrong), rng.random()
            if chance < 0.6:
                answer = rng.choice(AROUND).replace("{}", answer)
            elif chance < 0.7:
                answer = rng.choice(FORGIVEN).replace("{}", answer)
                forgiven.add(f"t{number}")
            cell(notebook, f"a{number}").source = _numbered(answer, number)
            for _ in range(rng.randrange(3)):
                scratch = new_code_cell(_numbered(rng.choice(SCRATCH), number))
                if rng.random() < 0.15:
                    scratch.metadata.tags = [rng.choice(["skip-execution", "raises-exception"])]
                insert_after(notebook, rng.choice("at") + str(number), scratch)
        return forgiven

    return cells, fill_in


def _numbered(source, number):
    return re.sub(r"(?<=[fvC_\]])N\b|(?<=ax)N\b", str(number), source)
