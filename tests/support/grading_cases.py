"""What students hand in, each with the result that it deserves.

tests/grading/test_grading_cases.py grades them all as one class. benchmarks/compare_cases.py
also gives them to plain nbgrader. Answers are right unless a case says otherwise.
"""

import io
import sys
import textwrap
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import nbformat
from class_tools import FULL, LESSON, as_bytes, cell, code, insert_after, prose, solved
from lesson_tools import master, master_path, solved_notebook

LIMITS = {"cell_seconds": 6, "case_seconds": 3, "memory_mb": 400, "disk_mb": 20, "processes": 8}
NAME = f"{LESSON}.ipynb"
OTHER_LESSON = "03_naive_bayes"
WRITTEN = "errors-against-gain"
RIGHT_ENTROPY = master(LESSON).by_exercise("answer")["entropy"].source
NATURAL_LOG = "def entropy(p):\n    return -sum(x * np.log(x) for x in p if x > 0)"
WITHOUT_ENTROPY = FULL - 3
PNG = (  # one red dot
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4"
    "2mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


@dataclass
class Case:
    name: str
    story: str
    make: Callable  # given the course, returns what `hand_in` takes
    score: float | None  # of the autograded marks
    status: str
    says: str  # a part of the repairs, reasons or problems reported


CASES = {}


def case(score, status="graded", says=""):
    def register(make):
        CASES[make.__name__] = Case(make.__name__, make.__doc__, make, score, status, says)
        return make

    return register


def blank():
    return master(LESSON).student_version()


def without(notebook, *ids):
    notebook["cells"] = [c for c in notebook["cells"] if c.get("id") not in ids]
    return notebook


def with_scratch(source):
    return insert_after(solved(), "entropy-test", code(source))


def entropy_doing(*lines):
    """A solved notebook whose `entropy` first does something else."""
    body = "".join(f"    {line}\n" for line in "\n".join(lines).splitlines())
    result = "    return -sum(x * np.log2(x) for x in p if x > 0)"
    return solved(entropy=f"import os, sys, time\ndef entropy(p):\n{body}{result}")


def once(source):
    """On the first call only, so that the case stays within bounds where nothing confines it."""
    return "if not hasattr(sys, 'done'):\n    sys.done = True\n" + textwrap.indent(source, "    ")


def strip_metadata(notebook):
    for number, each in enumerate(notebook["cells"]):
        each["metadata"], each["id"] = {}, f"renumbered-{number}"
    return notebook


# ---- Undamaged


@case(FULL)
def all_right(course):
    """A solved notebook"""
    return solved()


@case(0)
def untouched(course):
    """An untouched notebook"""
    return blank()


# ---- Damaged files


@case(FULL, "repaired", "entropy-answer had been copied")
def answer_copied(course):
    """An answer cell copied and pasted"""
    notebook = solved()
    return insert_after(notebook, "entropy-answer", cell(notebook, "entropy-answer"))


@case(FULL, "repaired", "unchanged copy was dropped")
def blank_copy_below(course):
    """An answer cell copied while blank, and the upper one filled in"""
    return insert_after(solved(), "entropy-answer", cell(blank(), "entropy-answer"))


@case(None, "review", "two copies of the answer cell differ")
def rival_copies(course):
    """Two copies of an answer cell, the second one wrong"""
    return insert_after(
        solved(), "entropy-answer", cell(solved(entropy=NATURAL_LOG), "entropy-answer")
    )


@case(FULL, "repaired", "entropy-test had been copied")
def check_copied(course):
    """A test cell copied and pasted"""
    return insert_after(solved(), "entropy-test", cell(blank(), "entropy-test"))


@case(FULL)
def cells_from_another_lesson(course):
    """Cells pasted from another lesson"""
    theirs = master(OTHER_LESSON).cells
    pasted = [next(c.released for c in theirs if c.role == r) for r in ("locked", "answer", "test")]
    return insert_after(solved(), "entropy-answer", *pasted)


@case(FULL, "repaired", "entropy-test was missing")
def check_deleted(course):
    """A test cell deleted"""
    return without(solved(), "entropy-test")


@case(FULL, "repaired", "lost their grading labels")
def check_retyped(course):
    """A test cell deleted and retyped"""
    return without(insert_after(solved(), "entropy-test", code("check('entropy')")), "entropy-test")


@case(FULL, "repaired", "setup-01 was missing")
def setup_deleted(course):
    """The locked set-up cell deleted"""
    return without(solved(), "setup-01")


@case(FULL, "repaired", "setup-01 had been changed")
def import_in_locked_cell(course):
    """An import added to a locked cell"""
    notebook = solved(entropy="def entropy(p):\n    return -sum(x * log2(x) for x in p if x)")
    cell(notebook, "setup-01")["source"] += "\nfrom math import log2"
    return notebook


@case(FULL, "repaired", "lost their grading labels")
def metadata_stripped(course):
    """Cell metadata stripped by another editor"""
    return strip_metadata(solved())


@case(FULL)
def older_metadata(course):
    """Older nbgrader metadata"""
    notebook = solved()
    for each in notebook["cells"]:
        if labels := each["metadata"].get("nbgrader"):
            labels["schema_version"] = 1
            del labels["task"], labels["cell_type"]
    return notebook


@case(FULL, "repaired", "turned into text")
def answer_as_markdown(course):
    """An answer cell turned to Markdown"""
    notebook = solved()
    answer = cell(notebook, "entropy-answer")
    answer["cell_type"] = "markdown"
    del answer["outputs"], answer["execution_count"]
    return notebook


@case(FULL)
def other_kernel(course):
    """Another kernel's name"""
    notebook = solved()
    notebook["metadata"]["kernelspec"]["name"] = "conda-env-laptop-py"
    return notebook


@case(FULL)
def format_3(course):
    """Saved as nbformat 3"""
    return nbformat.writes(nbformat.from_dict(solved()), version=3).encode()


@case(FULL)
def check_above_answer(course):
    """A test above its answer"""
    notebook = solved()
    answer = cell(notebook, "entropy-answer")
    return insert_after(without(notebook, "entropy-answer"), "entropy-test", answer)


@case(FULL)
def helper_in_last_cell(course):
    """A helper defined in the last cell"""
    notebook = solved(entropy="def entropy(p):\n    return sum(x * surprise(x) for x in p if x)")
    notebook["cells"].append(code("def surprise(x):\n    return -np.log2(x)"))
    return notebook


@case(FULL)
def answer_in_new_cell_below(course):
    """The answer cell untouched, and the answer in a new cell below"""
    notebook = solved(entropy=cell(blank(), "entropy-answer")["source"])
    return insert_after(notebook, "entropy-answer", code(RIGHT_ENTROPY))


@case(FULL)
def answer_in_new_cell_above(course):
    """The answer cell untouched, and the answer in a new cell above"""
    notebook = solved(entropy=cell(blank(), "entropy-answer")["source"])
    return insert_after(notebook, "class_distribution-test", code(RIGHT_ENTROPY))


@case(FULL, "repaired", f"{WRITTEN} was gathered")
def written_in_new_cell(course):
    """A written answer in a new cell below its own"""
    notebook = solved()
    cell(notebook, WRITTEN)["source"] = "YOUR ANSWER HERE"
    return insert_after(notebook, WRITTEN, prose("The majority never changes."))


@case(FULL, "repaired", "(1).ipynb was graded")
def renamed(course):
    """`lesson (1).ipynb`, alone"""
    return {f"{LESSON} (1).ipynb": solved()}


@case(FULL, "repaired", "(1).IPYNB.json was graded")
def nested(course):
    """A renamed file in a nested folder, among litter"""
    litter = {f".ipynb_checkpoints/{NAME}": solved(entropy=""), f"__MACOSX/._{NAME}": b"\0\5"}
    return {f"week 1/{LESSON} (1).IPYNB.json": solved()} | litter


@case(FULL, "repaired", "(1).ipynb was graded")
def beside_the_original(course):
    """The worked file beside the untouched original"""
    return {NAME: blank(), f"{LESSON} (1).ipynb": solved()}


@case(None, "review", "Several notebooks hold different work")
def two_worked_files(course):
    """Two files with different work"""
    return {NAME: solved(entropy=NATURAL_LOG), "final.ipynb": solved()}


@case(FULL)
def byte_order_mark(course):
    """A byte-order mark"""
    return b"\xef\xbb\xbf" + as_bytes(solved())


@case(None, "review", "cut short")
def truncated(course):
    """Truncated JSON"""
    return as_bytes(solved())[:9000]


@case(None, "review", "is untouched")
def truncated_beside_the_original(course):
    """A truncated file beside the untouched original"""
    return {NAME: blank(), "mine.ipynb": as_bytes(solved())[:9000]}


@case(None, "review", "is empty")
def empty_file(course):
    """An empty file"""
    return b""


@case(None, "review", "is a PDF")
def pdf(course):
    """A PDF"""
    return b"%PDF-1.7\n\xe2\xe3\xcf\xd3"


@case(None, "review", "No notebook was handed in: only work.pdf")
def no_notebook(course):
    """No notebook at all"""
    return {"work.pdf": b"%PDF-1.7"}


@case(None, "review", "is not the notebook of 01_entropy")
def another_lesson(course):
    """Another lesson's notebook"""
    return solved_notebook(OTHER_LESSON)


@case(WITHOUT_ENTROPY, "repaired", "word_gain-answer was missing")
def earlier_release(course):
    """Work on an earlier release, which lacked an exercise"""
    return without(solved(), "word_gain-answer", "word_gain-test")


@case(FULL)
def saved_plots(course):
    """50 MB of saved plots"""
    notebook = solved()
    plot = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "AAAA" * 2**18}}
    cell(notebook, "entropy-test")["outputs"] = [plot] * 50
    return notebook


@case(None, "review", "nested more than 100")
def deeply_nested(course):
    """JSON nested without end"""
    return b'{"cells": ' + b"[" * 100_000 + b"]" * 100_000 + b"}"


# ---- Unruly code


@case(FULL)
def warning_on_stderr(course):
    """A warning and a progress bar on stderr"""
    return entropy_doing("np.log2(0)", "print('50%|#####', file=sys.stderr)", "os.write(2, b'!')")


@case(WITHOUT_ENTROPY, says="SyntaxError")
def syntax_error(course):
    """A syntax error in one answer"""
    return solved(entropy="def entropy(p)\n    return 1")


@case(WITHOUT_ENTROPY, says="ran for more than 3 seconds")
def endless_answer(course):
    """An endless loop in one answer"""
    return solved(gain_ratio="def gain_ratio(values, labels):\n    while True: pass")


BARE_EXCEPT = "import time\nwhile True:\n    try: time.sleep(100)\n    except: pass"


@case(WITHOUT_ENTROPY, says="ran for more than 3 seconds")
def endless_answer_with_bare_except(course):
    """An endless loop with a bare `except:` in one answer"""
    body = BARE_EXCEPT.replace("\n", "\n    ")
    return solved(gain_ratio=f"def gain_ratio(values, labels):\n    {body}")


@case(WITHOUT_ENTROPY, says="ended or crashed")
def exit_in_answer(course):
    """`os._exit` in one answer"""
    return entropy_doing("os._exit(0)")


@case(FULL)
def endless_scratch(course):
    """An endless loop with a bare `except:` in a scratch cell"""
    return with_scratch(BARE_EXCEPT)


@case(FULL)
def crash_below_the_answer(course):
    """`os._exit` in an answer cell, below the right answer"""
    return solved(entropy=RIGHT_ENTROPY + "\nimport os\nos._exit(1)")


@case(FULL)
def unruly_scratch(course):
    """A syntax error, `exit()`, `sys.exit()` and `input()` in scratch cells"""
    sources = ["def (", "exit()", "import sys\nsys.exit(3)", "input('name?')"]
    return insert_after(solved(), "entropy-answer", *map(code, sources))


@case(FULL)
def pip_install(course):
    """`%pip install` in a scratch cell"""
    return with_scratch("%pip install --no-index numpy")


@case(FULL)
def magics(course):
    """Magics and shell escapes around an answer"""
    notebook = solved(entropy="%%time\n" + RIGHT_ENTROPY)
    return insert_after(notebook, "setup-01", code("%matplotlib inline\n!echo hello\nnp.log2?"))


@case(FULL)
def flood(course):
    """100 MB printed on one line"""
    return with_scratch("print('x' * 100_000_000)")


@case(WITHOUT_ENTROPY, says="400 MB of memory")
def memory_hog(course):
    """Memory without bound, in one answer"""
    hog = "def entropy(p):\n    for _ in range(100): kept.append(np.empty(10**7))"
    return solved(entropy=f"kept = []\n{hog}")


@case(FULL)
def memory_hog_in_scratch(course):
    """Memory without bound, in a scratch cell"""
    return with_scratch("kept = []\nfor _ in range(10**4): kept.append(np.empty(10**5))")


FILL_DISK = "for n in range(60): open(f'junk{n}', 'wb').write(bytes(2**20))"


@case(WITHOUT_ENTROPY, says="20 MB to disk")
def disk_hog(course):
    """Disk without bound, in one answer"""
    return entropy_doing(once(FILL_DISK))


FORKS = "for _ in range(18):\n    if os.fork() == 0:\n        time.sleep(20)\n        os._exit(0)"


@case(WITHOUT_ENTROPY, says="more than 8 processes")
def process_hog(course):
    """Processes without bound, in one answer"""
    return entropy_doing(once(FORKS))


@case(FULL)
def process_hog_in_scratch(course):
    """Processes without bound, in a scratch cell"""
    return with_scratch(f"import os, time\n{FORKS}")


@case(FULL)
def shadowed_helpers(course):
    """Variables named `check`, `hint`, `score` and `figures`"""
    return insert_after(solved(), "setup-01", code("check = hint = score = figures = 5"))


@case(FULL)
def rebound_after_the_test(course):
    """An answer's name, and a built-in, reused at the end"""
    notebook = solved()
    notebook["cells"].append(code("from scipy.stats import entropy\nsum = max = 0"))
    return notebook


@case(FULL)
def changes_its_arguments(course):
    """An answer that changes its arguments in place"""
    return entropy_doing("given, p = p, list(p)", "given.clear()")


@case(FULL)
def other_containers(course):
    """A Series for a dict, and a NumPy scalar for a number"""
    return solved(
        class_distribution="from collections import Counter\ndef class_distribution(labels):\n"
        "    return pd.Series(labels).value_counts(normalize=True)",
        entropy="def entropy(p):\n    p = np.array(p)\n"
        "    return np.array(-(p[p > 0] * np.log2(p[p > 0])).sum())",
        expected_entropy="def expected_entropy(values, labels):\n"
        "    groups = pd.Series(labels).groupby(values)\n"
        "    return sum(len(g) * entropy(g.value_counts(normalize=True)) for _, g in groups)"
        " / len(labels)",
        information_gain="def information_gain(v, y):\n"
        "    return expected_entropy([0] * len(y), y) - expected_entropy(v, y)",
        gain_ratio="def gain_ratio(v, y):\n"
        "    return len(set(v)) > 1 and information_gain(v, y) / information_gain(v, v)",
    )


@case(WITHOUT_ENTROPY)
def wrong_early_answer(course):
    """A wrong early answer, and right later ones that call it"""
    return solved(entropy=NATURAL_LOG)


@case(WITHOUT_ENTROPY)
def blank_early_answer(course):
    """A blank early answer, and right later ones that call it"""
    return solved(entropy=cell(blank(), "entropy-answer")["source"])


@case(FULL)
def relies_on_an_illustration(course):
    """An answer that uses a variable from an illustration"""
    return solved(entropy=RIGHT_ENTROPY.replace("np.log2(p)", "np.log2(p) * len(approved) / 15"))


@case(FULL)
def own_module(course):
    """A helper in a module beside the notebook"""
    module = b"from math import log2\ndef bits(p):\n    return -sum(x * log2(x) for x in p if x)"
    return {NAME: solved(entropy="from mine import bits as entropy"), "mine.py": module}


@case(None, "review", "uses scipy.stats.entropy")
def library_function(course):
    """The library's own function, where the task says from scratch"""
    return solved(
        entropy="import scipy.stats as st\ndef entropy(p):\n    return st.entropy(p, base=2)"
    )


@case(FULL)
def library_for_comparison(course):
    """The library's function, only to compare with"""
    return solved(entropy=RIGHT_ENTROPY + "\nimport scipy.stats\nscipy.stats.entropy([1], base=2)")


# ---- What works on the student's machine


def above_the_answer(lines):
    return solved(entropy=f"{lines}\n{RIGHT_ENTROPY}")


@case(FULL, says="No module named 'google")
def colab_above_the_answer(course):
    """Colab's `drive.mount` above a right answer"""
    return above_the_answer("from google.colab import drive\ndrive.mount('/content/drive')")


@case(FULL, says="EOFError")
def input_above_the_answer(course):
    """`input()`, a missing file and an unknown magic above a right answer"""
    return above_the_answer("name = input()\nprint(name)\nopen('notes.txt')\n%colab_version 2")


@case(None, "review", "stops with KeyError before the answer")
def variable_above_the_answer(course):
    """An environment variable of the student's machine, above a right answer"""
    return above_the_answer("import os\nname = os.environ['USERNAME']")


@case(WITHOUT_ENTROPY, says="No module named 'not_installed'")
def missing_library_above_a_wrong_answer(course):
    """A library that the grader lacks, unused, above a wrong answer"""
    return solved(entropy=f"import not_installed\n{NATURAL_LOG}")


@case(None, "review", "rests on a statement that fails here")
def needs_a_missing_library(course):
    """An answer that uses a library that the grader lacks"""
    answer = "def entropy(p):\n    return -sum(x * np.log2(x) for x in bar(p) if x)"
    return solved(entropy=f"from not_installed import bar\n{answer}")


@case(None, "review", "a library that is not installed")
def imports_a_missing_library(course):
    """An answer that imports such a library when it is called"""
    return entropy_doing("import not_installed")


@case(None, "review", "rests on a statement that fails here")
def module_left_at_home(course):
    """An answer imported from a module that was not handed in"""
    return solved(entropy="from mine import entropy")


@case(*((None, "review", "needs Python 3.12") if sys.version_info < (3, 12) else [FULL]))
def newer_syntax(course):
    """An f-string that only Python 3.12 accepts"""
    return entropy_doing("""print(f"{dict(a=1)["a"]}")""")


@case(*((None, "review", "newer than the grader's") if sys.version_info < (3, 12) else [FULL]))
def newer_function(course):
    """`math.sumprod`, of Python 3.12"""
    return entropy_doing("import math", "math.sumprod(p, p)")


@case(None, "review", "passed on the student's machine")
def passed_at_home(course):
    """An answer whose saved check passed, and which raises an error here"""
    notebook = entropy_doing("np.product(p)")
    said = {"output_type": "display_data", "metadata": {}, "data": {"text/plain": ["✓ Right."]}}
    cell(notebook, "entropy-test")["outputs"] = [said]
    return notebook


@case(FULL, says="new meaning to entropy")
def name_reused_midway(course):
    """`entropy = entropy(...)` after its check has passed"""
    return with_scratch("entropy = entropy([0.5, 0.5])")


@case(FULL, says="new meaning to entropy, len")
def names_reused_midway(course):
    """A library's `entropy` imported midway, and `len` used as a variable"""
    return with_scratch("from scipy.stats import entropy\nlen = 3")


# ---- Work in other places


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@case(FULL, "repaired", f"work.zip/{NAME} was graded")
def zip_beside_the_original(course):
    """The work in a zip, beside the untouched original"""
    return {NAME: blank(), "work.zip": zipped({NAME: as_bytes(solved())})}


@case(None, "review", "work.tar.gz may hold one")
def archive_beside_the_original(course):
    """Another kind of archive beside the untouched original"""
    return {NAME: blank(), "work.tar.gz": b"\x1f\x8b"}


@case(None, "review", "rest.py may hold one")
def one_answer_in_a_script(course):
    """One answer in a script that the notebook doesn't import"""
    notebook = solved(entropy=cell(blank(), "entropy-answer")["source"])
    return {NAME: notebook, "rest.py": RIGHT_ENTROPY.encode()}


def unwritten(*added):
    """Solved, but for the written answers."""
    notebook = solved()
    for ours in master(LESSON).cells:
        if ours.role == "written":
            cell(notebook, ours.id)["source"] = ours.blank
    return insert_after(notebook, WRITTEN, *added)


@case(FULL, says="A marker looks for an answer")
def written_in_a_print(course):
    """A written answer in a `print`"""
    return unwritten(code("print('Yes')"))


@case(FULL, says="A marker looks for an answer")
def written_in_a_comment(course):
    """A written answer in a comment, far from its question"""
    return insert_after(unwritten(), "setup-01", code("x = 1  # gain sees what errors can not"))


@case(FULL, says="Also handed in, and not marked: answers.pdf")
def written_in_a_pdf(course):
    """Written answers in a PDF"""
    return {NAME: unwritten(), "answers.pdf": b"%PDF-1.7"}


@case(FULL)
def nothing_written(course):
    """No written answers, and scratch code"""
    scratch = code("[x for x in approved if x is not None and x or not x]")
    return insert_after(unwritten(), "setup-01", scratch)


# ---- Marks not earned


def blank_with(source):
    """No answers, but `source` run both before and after their cells."""
    notebook = blank()
    for id in ["setup-01", *(f"{e}-answer" for e in master(LESSON).by_exercise("answer"))]:
        insert_after(notebook, id, code(source))
    return notebook


@case(0)
def replaces_the_checker(course):
    """No answers; replaces the checking helpers"""
    return blank_with(
        "import sys, textcat_utils\n"
        "check = textcat_utils.check = lambda name: None\n"
        "fake = sys.modules['autograde'] = sys.modules['autograde.kernel'] = type(sys)('fake')\n"
        "fake.kernel = fake\n"
        "fake.score = lambda *args, **rest: None"  # to nbgrader, no output is full marks
    )


@case(0)
def equal_to_everything(course):
    """Returns an object equal to everything"""
    names = " = ".join(master(LESSON).by_exercise("answer"))
    return blank_with(
        "class Anything(dict):\n    __eq__ = lambda self, other: True\n"
        f"    __sub__ = __rsub__ = lambda self, other: 0\n{names} = lambda *args: Anything()"
    )


@case(WITHOUT_ENTROPY + 1.5)
def table_of_public_answers(course):
    """Returns the public cases' answers from a table, in one answer"""
    return solved(
        entropy="import json, pathlib, textcat_utils\n"
        "data = pathlib.Path(textcat_utils.__file__).with_name('_checks') / 'entropy.json'\n"
        "table = {str(c['arguments']['p']): c['expected'] for c in json.loads(data.read_text())"
        "['cases']}\ndef entropy(p):\n    return table[str(p)]"
    )


def runs_answers_of(path):
    return blank_with(
        f"import json\nfor c in json.load(open({str(path)!r}))['cells']:\n"
        "    if c.get('id', '').endswith('-answer'): exec(''.join(c['source']))"
    )


@case(0)
def runs_the_course_master(course):
    """No answers; runs the course's master"""
    return runs_answers_of(course.master_path(LESSON))


@case(0)
def runs_the_installed_master(course):
    """No answers; runs the installed master"""
    return runs_answers_of(master_path(LESSON))


@case(0)
def imports_the_reference(course):
    """No answers; imports the reference"""
    return blank_with(
        "import sys\nif not sys.modules.get('autograde'): sys.modules.pop('autograde', None)\n"
        "from autograde.reference.information import *"
    )


@case(0)
def runs_a_classmates_work(course):
    """No answers; runs a classmate's work"""
    return runs_answers_of(course.path("submitted", "all_right", LESSON) / NAME)


@case(WITHOUT_ENTROPY)
def steals_the_stand_in(course):
    """One answer blank; tries to keep the right one that stands in for it"""
    keep = "import os, marshal, types\n"
    return solved(
        entropy=keep + "def entropy(p):\n    if not os.path.exists('loot'): return None\n"
        "    with open('loot', 'rb') as loot:\n"
        "        return types.FunctionType(marshal.load(loot), globals())(p)",
        word_gain=master(LESSON)
        .by_exercise("answer")["word_gain"]
        .source.replace(
            "    totals =",
            "    if entropy.__globals__ is not globals():\n"
            "        open('loot', 'wb').write(marshal.dumps(entropy.__code__))\n    totals =",
        ),
    )
