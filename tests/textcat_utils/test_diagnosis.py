"""The layers that explain a wrong answer, on exercises with no declared mistakes and with some."""

import itertools
import json
import linecache
import os
import random
import signal
import textwrap
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from class_tools import as_bytes, solved
from lesson_tools import exercises_of, key_of, master

from autograde.authoring import Case, Exercise
from autograde.authoring.compile import compile_exercise
from autograde.common.errors import CourseError
from autograde.grading.submission import grade_submission
from autograde.reports.rendering import ticks
from textcat_utils.checking import results, stored
from textcat_utils.checking.diagnosis import apart, explain
from textcat_utils.checking.diagnosis.code import Code, live_code
from textcat_utils.checking.diagnosis.search import locate
from textcat_utils.checking.verdict import judge, judge_namespace
from textcat_utils.kernel import diagnose

CELLS = itertools.count()


@pytest.fixture(autouse=True)
def no_search(monkeypatch):
    monkeypatch.setattr(diagnose, "SECONDS", 0)


@pytest.fixture
def search(monkeypatch):
    monkeypatch.setattr(diagnose, "SECONDS", 60)  # so that no result depends on the clock


def kernel(*cells, lesson=None):
    """A namespace in which the cells have run, with their source kept as a kernel keeps it."""
    given = (
        [c.source for c in master(lesson).cells if c.role in ("locked", "answer")] if lesson else []
    )
    namespace = {"np": np}
    for source in map(textwrap.dedent, [*given, *cells]):
        name = f"<cell {next(CELLS)}>"
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        exec(compile(source, name, "exec"), namespace)
    return namespace


def told(lesson, exercise, source):
    return repr(diagnose.diagnose(exercise, kernel(source, lesson=lesson)))


def shares(depths, scale):
    return [scale * depth / sum(depths) for depth in depths]


def rivers():
    """An instructor's own exercise, with a reference and cases and nothing else."""
    lists = [[1, 2, 4], [5, 2], [3, 1, 1, 6], [2, 9, 2], [4, 0, 3], [0, 6, 1, 6]]
    cases = [Case("shares(depths, scale)", depths=d, scale=s) for s, d in enumerate(lists, 2)]
    return Exercise("shares", "Shares", reference=[shares], cases=cases)


@pytest.fixture
def own(monkeypatch):
    def check(source, exercise=None, namespace=None):
        spec = compile_exercise(exercise or rivers())
        monkeypatch.setattr(stored, "find_spec", lambda _: spec)
        return repr(diagnose.diagnose("shares", namespace or kernel(source)))

    return check


def returning(expression):
    return f"""
    def shares(depths, scale):
        right = np.array(depths) * scale / sum(depths)
        return {expression}
    """


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("-right", "has the wrong sign"),
        ("100 * right", "100 times the expected value"),
        ("right * np.log(2)", "what natural logarithms give"),
        ("right / len(depths)", "divided by the number of items in `depths`"),
        ("right + scale", "too large by `scale`"),
        ("right * 1.7", "multiplied by a number, which is the same in every case"),
        ("right.round(3)", "is rounded"),
        ("right // 1", "cut down to whole numbers"),
        ("right + 1e-4", "very close, but not close enough"),
        ("right[::-1]", "in reverse order"),
        ("np.roll(right, 1)", "in another order"),
        ("right[:-1]", "lacks its last item"),
        ("right[:, None]", "in an extra dimension"),
        ("right.max()", "only the greatest"),
        ("dict(enumerate(right))", "is a dict, but the task asks for a list"),
        ("right * depths / depths", "This line divides 0 by 0"),
        ("right - np.arange(len(depths)) ** 3", "has a negative number"),
        ("depths / 2", "A Python list is used as if it were a NumPy array"),
        ("right + np.ones(9)", "right is an array of shape (2,)"),
        ("max(right, 0)", "A whole array is used where one True or False is needed"),
    ],
)
def test_results_and_errors_are_explained_with_nothing_declared(own, expression, words):
    assert words in own(returning(expression))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return [2 * d / sum(depths) for d in depths]", "never uses its parameter `scale`"),
        ("return [size * d / sum(depths) for d in depths]", "It reads `size` from the notebook"),
        ("scale = 3\nreturn [scale * d for d in depths]", "You give `scale` a new value"),
        ("for d in depths:\n    return [scale * d]", "This `return` is inside the loop"),
        ("t = 0\nfor d in depths:\n    t = d + 1\nreturn [scale / t]", "replaces `t`"),
        ("for d in depths:\n    t = []\n    t.append(d * scale)\nreturn t", "`t` starts afresh"),
        ("sorted(depths)\nreturn depths * scale", "this line throws it away"),
        ("depths = depths.sort()\nreturn [depths, scale]", "gives back None"),
        ("v = scale\nv.fit_transform(depths)\nreturn v.fit_transform([])", "fits `v` again"),
        ("return [d ^ 2 for d in depths] * scale", "`^` is not a power"),
    ],
)
def test_the_code_is_read(own, body, words):
    assert words in own(f"size = 2\ndef shares(depths, scale):\n{textwrap.indent(body, '    ')}")


def test_a_right_answer_is_not_read(own):
    source = """
    def shares(depths, scale, seen=[]):
        seen.append(sorted(depths))
        for _ in depths:
            return [scale * depth / sum(depths) for depth in depths]
    """
    assert own(source) == "✓ Shares: right. All 6 public cases pass."


@pytest.mark.parametrize("seed", range(20))
def test_unrelated_results_get_no_relation(seed):
    spec, rng = compile_exercise(rivers()), random.Random(seed)
    replies = [{"value": [rng.uniform(0, 5) for _ in case.expected]} for case in spec.cases]
    assert explain.explain(spec, judge(spec, replies), Code()).remarks == []


ONE_SLIP = """
calls = []

def total(depths):
    found = 0
    place = 1
    while place < len(depths):
        found += depths[place]
        place += 1
    return found + np.random.rand() * 0

def shares(depths, scale):
    calls.append(scale)
    whole = total(depths)
    return [scale * depth / whole for depth in depths]
"""


@pytest.mark.parametrize("fork", {apart.FORK, False})
def test_the_search_finds_the_line_and_keeps_the_edit_to_itself(own, search, monkeypatch, fork):
    monkeypatch.setattr(apart, "FORK", fork)
    namespace = kernel(ONE_SLIP)
    before = dict(namespace)
    said = own("", namespace=namespace)
    assert "would make `shares` pass every public case.\n→ `place = 1`" in said
    assert "place = 0" not in said
    assert namespace == before and len(namespace["calls"]) == 6  # once for each case


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("[scale * d for d in depths]", "given `depths` as shares that add up to 1"),
        ("[scale * d / (sum(depths) + 1) + 1 for d in depths]", "Two small changes to this line"),
        ("[scale * d / max(depths) for d in depths]", "this line (at `max(depths)`)"),
    ],
)
def test_what_else_a_search_can_say(own, search, expression, words):
    assert words in own(f"def shares(depths, scale):\n    return {expression}")


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (  # it belongs before the loop
            "found = []\nfor d in depths:\n    found.append(0)\n    scale /= sum(depths)\n"
            "    found[-1] = d * scale\nreturn found",
            "scale /= sum(depths)",
        ),
        (  # it belongs inside the loop
            "part = np.zeros(1)\nwhole = sum(depths)\nfound = []\nfor d in depths:\n"
            "    part += d\n    found.append(scale * part[0] / whole)\nreturn found",
            "part",
        ),
        (  # 0 is taken for "not there"
            "found = [0] * len(depths)\nfor n, d in enumerate(depths):\n"
            "    place = {n: n}.get(n)\n    if place:\n"
            "        found[place] = scale * d / sum(depths)\nreturn found",
            "if place:",
        ),
    ],
)
def test_the_search_moves_lines_and_mends_tests(own, search, body, line):
    said = own(f"def shares(depths, scale):\n{textwrap.indent(body, '    ')}")
    assert f"would make `shares` pass every public case.\n→ `{line}" in said


def test_a_continue_in_an_inner_loop_does_not_excuse_a_return(own):
    source = """
    def shares(depths, scale):
        for first in depths:
            for depth in depths:
                if depth < first:
                    continue
            return [scale]
    """
    assert "This `return` is inside the loop" in own(source)


def test_an_edit_must_pass_the_extra_cases_too(search):
    exercise = Exercise("shares", "Shares", reference=[shares])

    @exercise.random("lists", share=1)
    def lists(rng):
        return [Case("shares(depths, scale)", depths=rng.integers(1, 9, 3).tolist(), scale=2)]

    spec = compile_exercise(exercise)
    # One step from right on the one public case, and nothing like the task.
    first, *rest = spec.cases[0].expected
    namespace = kernel(f"def shares(depths, scale):\n    return {[first + 1, *rest]}")
    trials, code = judge_namespace(spec, namespace).trials, live_code(namespace, ["shares"])
    assert locate("shares", trials, replace(spec, extra_cases=[]), code, [], namespace, 60).whole
    assert locate("shares", trials, spec, code, [], namespace, 60) is None


def test_a_known_mistake_is_named_beside_an_unknown_fault():
    source = """
    def svm_objective(X, y, w, b, C, k=1):
        return np.linalg.norm(w) / 2 + C * np.sum(slack_values(X, y, w, b)) ** k * k**3
    """
    said = told("05_soft_margin", "svm_objective", source)
    assert f"{explain.IN_PART} The first term is half the squared norm" in said


def test_a_broken_rule_is_named_beside_a_known_mistake():
    source = wrapped(
        "logistic_gradient",
        "X, y, w, b, C",
        "for_w, for_b = right(X, y, w, b, C / len(y))",
        "w[:] = 0",
        "return for_w, for_b",
    )
    said = told("11_logistic_regression", "log_loss_and_gradient", source)
    assert "You average over the examples" in said and "changes `w`" in said


def test_code_for_two_classes_is_told_so(search):
    source = """
    def expected_entropy(values, labels):
        found = 0
        for value in set(values):
            firsts = [c == labels[0] for v, c in zip(values, labels) if v == value]
            share = sum(firsts) / len(firsts)
            found += len(firsts) / len(labels) * entropy([share, 1 - share])
        return found
    """
    said = told("01_entropy", "expected_entropy", source)
    assert "`labels` has only two different values" in said


def test_code_that_touches_files_is_not_searched(own, search, tmp_path):
    source = ONE_SLIP.replace(
        "calls.append(scale)", f"open({str(tmp_path / 'log')!r}, 'a').write('x')"
    )
    assert "One small change" not in own(source)
    assert (tmp_path / "log").read_text() == "x" * 6


def crashes(_seconds):
    yield "so far"
    os.kill(os.getpid(), signal.SIGKILL)


def never_ends(_seconds):
    signal.pause()
    yield "never"


@pytest.mark.skipif(not apart.FORK, reason="uses signals")
def test_a_search_may_crash_hang_or_be_interrupted(monkeypatch):
    assert apart.last_result(crashes, 60) == "so far"
    assert apart.last_result(never_ends, 0) is None
    children, fork = [], os.fork

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fork", lambda: children.append(fork()) or children[-1])
    monkeypatch.setattr(apart.select, "select", interrupt)
    with pytest.raises(KeyboardInterrupt):
        apart.last_result(never_ends, 60)
    with pytest.raises(ProcessLookupError):
        os.kill(children[0], 0)


def adds_up(result, scale):
    return abs(sum(result) - scale) < 1e-9


def test_a_stated_property_speaks_and_is_held_against_the_reference(own):
    exercise = rivers()
    exercise.property("They should add up to `scale`.")(adds_up)
    assert "They should add up to `scale`." in own(returning("right**3"), exercise)

    @exercise.property("They are all large.")
    def large(result):
        return min(result) > 1

    with pytest.raises(CourseError, match="the reference lacks this property"):
        compile_exercise(exercise)


def test_a_family_is_refused_if_its_cases_cannot_tell_a_slip():
    exercise = rivers()
    exercise.family({"idle": "Nothing."})(lambda slips, depths, scale: shares(depths, scale))
    with pytest.raises(CourseError, match="can't tell the slip 'idle'"):
        compile_exercise(exercise)


@pytest.mark.parametrize("lesson", ["00_text_vectors", "05_soft_margin", "08_kernels_and_bounds"])
def test_every_stored_combination_of_slips_is_recognised(lesson):
    specs = [stored.shipped_spec(id) for id, each in exercises_of(lesson).items() if each.families]
    assert specs
    for spec in specs:
        for _, slips, differs in spec.variants:
            replies = [dict(differs).get(i) for i in range(len(spec.cases))]
            if any(spec.cases[i].view or "error" in reply for i, reply in differs):
                continue
            replies = [r or {"value": case.expected} for r, case in zip(replies, spec.cases)]
            named = {mistake.id for mistake in judge(spec, replies).mistakes}
            assert named == set(slips), spec.id


@pytest.mark.parametrize(
    ("lesson", "exercise", "source", "said", "unsaid"),
    [
        (
            "05_soft_margin",
            "svm_objective",
            "def svm_objective(X, y, w, b, C, k=1):\n"
            "    return C * (w @ w) / 2 + np.mean(slack_values(X, y, w, b) ** k)",
            ["as lambda does in the other usual form", "You average the loss"],
            "half",
        ),
        (  # an error in some cases doesn't hide a mistake in the others
            "01_entropy",
            "entropy",
            "import math\ndef entropy(p): return -sum(q * math.log(q) for q in p)",
            ["nats, as many books do", "A probability of 0 reaches the logarithm"],
            "sign",
        ),
        (
            "01_entropy",
            "entropy",
            "def entropy(p): return -sum(q * np.log2(q + 1e-6) for q in p)",
            ["add a small number for safety"],
            "sign",
        ),
        (  # the callee is blamed, on a case where its fault shows
            "04_svm_geometry",
            "linear_labels",
            "def linear_scores(X, w, b): return X @ w - b",
            ["You subtract the bias", "call:     linear_scores", "b = -4.0"],
            "linear_labels(X",
        ),
        (  # the caller's results are those of the same mistake
            "04_svm_geometry",
            "geometric_margin",
            "def functional_margins(X, y, w, b): return abs(X @ w + b)",
            ["Multiply by the label", "call:     functional_margins"],
            "nearest point",
        ),
        (
            "01_entropy",
            "information_gain",
            "def expected_entropy(values, labels): raise NotImplementedError()\n"
            "def information_gain(values, labels): return 0.5",
            ["never uses its parameters"],
            "builds on",
        ),
        (  # an error of the same type as a known mistake's, with another cause
            "05_soft_margin",
            "slack_values",
            "def hinge_loss(margins): return np.maximum(np.zeros(99), 1 - margins)",
            ["The shapes of two arrays don't fit"],
            "Python's `max`",
        ),
        (
            "03_naive_bayes",
            "nb_table_posterior",
            "def nb_table_posterior(columns, labels, example): return dict.fromkeys(labels, 0.1)",
            ["labels = ['X', 'X', 'X', 'Y', 'Y']"],
            "* 70",
        ),
        (
            "07_feature_selection",
            "chi_squared",
            "right = chi_squared\n"
            "def chi_squared(W, X, Y, Z): return right(W, X, Y, Z) * (W.dtype != np.int32)",
            ["dtype=np.int32", "got:        [[0.0, 0.0, 0.0],\n"],
            "chi_squared_mean",
        ),
    ],
)
def test_what_is_said_of_the_shipped_exercises(lesson, exercise, source, said, unsaid):
    message = told(lesson, exercise, source)
    assert [words for words in said if words not in message] == [], message
    assert unsaid not in message


def wrapped(name, parameters, *lines):
    return "\n    ".join([f"right = {name}\ndef {name}({parameters}):", *lines])


ONCE_ACCEPTED = [
    (
        "00_text_vectors",
        "bag_of_words",
        "documents, vocabulary",
        "return right([[t for t in d if t[1:]] for d in documents], vocabulary)",
    ),
    (
        "00_text_vectors",
        "build_vocabulary",
        "documents, min_df",
        "return right([[t.lower() for t in d] for d in documents], min_df)",
    ),
    ("00_text_vectors", "ngrams", "tokens, n", "return [run.lower() for run in right(tokens, n)]"),
    ("01_entropy", "entropy", "p", "return right([q for q in p if q > 1e-3])"),
    (
        "02_decision_trees",
        "tree_grow",
        "rows, labels, attributes, max_depth=None",
        "return right(rows, labels, attributes * (rows.count(rows[0]) < len(rows)), max_depth)",
    ),
    (
        "09_reuters_project",
        "assign_topics",
        "scores, topics, threshold",
        "return right(scores, topics, min(threshold, 1))",
    ),
]


@pytest.mark.parametrize(("lesson", "name", "parameters", "line"), ONCE_ACCEPTED)
def test_the_cases_reach_what_the_task_allows(lesson, name, parameters, line):
    assert "not right yet" in told(lesson, name, wrapped(name, parameters, line))


def graded(launcher, lesson, exercise, source):
    answer = f"{master(lesson).by_exercise('answer')[exercise].source}\n{source}"
    files = {f"{lesson}.ipynb": as_bytes(solved(lesson, **{exercise: answer}))}
    result = grade_submission(key_of(lesson), files, launcher).result
    return next(each for each in result.exercises if each.id == exercise)


@pytest.mark.parametrize(
    ("lesson", "name", "parameters", "lines", "words"),
    [
        (
            "02_decision_trees",
            "tree_split",
            "rows, labels, a",
            ["groups = right(rows, labels, a)", "labels.clear()", "return groups"],
            "changes `labels`",
        ),
        (
            "03_naive_bayes",
            "nb_log_scores",
            "X, p, q",
            ["return right(X.toarray(), p, q)"],
            "makes `X` dense",
        ),
        (
            "06_evaluation",
            "shuffled_folds",
            "n, k, seed",
            ["return right(n, k, 7)"],
            "the same whatever `seed` is",
        ),
        (
            "06_evaluation",
            "stratified_folds",
            "labels, k, seed",
            ["return right(labels, k, None)"],
            "Two calls with the same `seed`",
        ),
        ("01_entropy", "entropy", "p", ["return right(p) / p[1]"], "This line stops with an error"),
        ("01_entropy", "entropy", "p", ["return 2 * right(p)"], "is twice the expected value"),
    ],
)
def test_check_and_the_grader_say_the_same(launcher, lesson, name, parameters, lines, words):
    source = wrapped(name, parameters, *lines)
    found, message = graded(launcher, lesson, name, source), told(lesson, name, source)
    assert found.score < found.points and words in found.remarks[0][0]
    assert all(text in message and line in message for text, line in found.remarks)


def test_a_page_shows_the_names_in_a_remark_as_code():
    assert ticks("`a < b` is <b>") == "<code>a &lt; b</code> is &lt;b&gt;"


def test_making_one_row_dense_breaks_no_rule():
    source = wrapped("nb_log_scores", "X, p, q", "return [right(r.toarray(), p, q)[0] for r in X]")
    assert told("03_naive_bayes", "nb_log_scores", source).startswith("✓")


def test_check_refuses_the_library_call_that_the_grader_holds(launcher):
    source = "from scipy import stats\ndef entropy(p):\n    return stats.entropy(p, base=2)"
    assert "uses `scipy.stats.entropy`, where the task says" in told(
        "01_entropy", "entropy", source
    )
    assert graded(launcher, "01_entropy", "entropy", source).score is None
    assert told("01_entropy", "information_gain", source).startswith("✓")
    assert told("01_entropy", "entropy", "from scipy import stats\nstats.entropy([1])").startswith(
        "✓"
    )


def test_no_remark_repeats_what_a_reply_says():
    spec = stored.shipped_spec("entropy")
    forged = [
        {
            "error": "KeyError",
            "message": "LEAK",
            "line": "LEAK",
            "where": "LEAK",
            "callers": ["LEAK"],
        },
        {
            "value": float("nan"),
            "warnings": [["overflow LEAK", "LEAK"]],
            "broke": ["sparse", "LEAK"],
        },
        {"value": {"dict": [["LEAK", 1]]}},
        {"value": {"object": "LEAK"}},
    ]
    for reply in forged:
        remarks = explain.explain(spec, judge(spec, [reply] * len(spec.cases)), Code()).remarks
        assert remarks and "LEAK" not in repr(remarks)


TYPES = [np.longdouble, np.float32, np.float16, Fraction, Decimal, complex, np.clongdouble]


@pytest.mark.parametrize("kind", TYPES)
def test_a_right_number_of_any_type_is_right_in_any_container(kind):
    def agrees(value, expected):
        return results.close(
            results.restore(json.loads(json.dumps(results.flatten(value)))), expected, 1e-6
        )

    right = [0.9709505944546686, 12.3456789]
    numbers = [kind(number) for number in right]
    assert agrees(numbers[0], right[0]) and agrees(dict(enumerate(numbers)), dict(enumerate(right)))
    for container in (list, np.array, pd.Series):
        assert agrees(container(numbers), right)
        assert not agrees(container(numbers), [0.98, right[1]])
    if kind in (np.longdouble, np.float32, complex, np.clongdouble):  # those that SciPy stores
        assert agrees(scipy.sparse.csr_array(np.array([numbers])), [right])
    assert not agrees(right[0] + 1j, right[0])


def test_long_doubles_earn_their_marks(launcher):
    source = wrapped("entropy", "p", "return np.array([right(p)], np.longdouble).reshape(())")
    found = graded(launcher, "01_entropy", "entropy", source)
    assert found.score == found.points
