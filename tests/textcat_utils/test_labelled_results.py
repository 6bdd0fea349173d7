"""Labels count, through the trip from the sandbox and into a stored spec."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograde.authoring import Question
from autograde.authoring.compile import compile_exercise
from textcat_utils.checking.results import close, flatten, restore
from textcat_utils.checking.verdict import judge_namespace

TABLE = pd.DataFrame({"n": [2, 1], "word": ["x", None]}, index=["a", "b"])
COUNTS = pd.Series([2, 1], index=["a", "b"])
DAYS = pd.date_range("2026-03-01", periods=2)


def sent(value):
    return restore(json.loads(json.dumps(flatten(value))))


@pytest.mark.parametrize(
    "got, right, same",
    [
        (TABLE.astype({"n": "Float32", "word": "string"}), TABLE, True),
        (TABLE.rename(columns={"n": "count"}), TABLE, False),
        (TABLE.set_axis(["b", "a"]), TABLE, False),
        ([TABLE.set_axis(["b", "a"])], [TABLE], False),
        ({"t": TABLE.to_numpy()}, {"t": TABLE}, False),
        (TABLE.set_axis([7, 9]), TABLE.reset_index(drop=True), True),
        (pd.DataFrame(np.eye(2), columns=["p", "q"]), np.eye(2), True),
        (np.eye(2), pd.DataFrame(np.eye(2)), True),
        (TABLE[:0], TABLE[:0], True),
        (TABLE[[]], TABLE[[]], True),
        ([2, 1], COUNTS, False),
        (COUNTS.set_axis(["b", "a"]), COUNTS, False),
        ({"b": 1, "a": 2}, COUNTS, True),
        (COUNTS, [2, 1], True),
        ([2, 1], pd.Series([2, 1]), True),
        (pd.Series([2, 1], index=DAYS.date), pd.Series([2, 1], index=DAYS), True),
        (pd.Series([2, 1], index=DAYS[::-1]), pd.Series([2, 1], index=DAYS), False),
        (DAYS.to_numpy(), list(DAYS), True),
        (TABLE.stack(), TABLE.stack(), True),
        (pd.cut([1, 9], 2).value_counts(), pd.cut([1, 9], 2).value_counts(), True),
    ],
)
def test_what_counts_as_the_same(got, right, same):
    assert close(sent(got), sent(sent(right)), 1e-6) == same


def accepts(answer, guess, **options):
    spec = compile_exercise(Question("q", "Q", answers={"x": answer}, **options))
    return judge_namespace(spec, {"x": guess}).state == "right"


@pytest.mark.parametrize(
    "answer, options, right, wrong",
    [
        (0.001, {}, [0.001, 1 / 1000, 0.00104], [0, 0.002, 0.0011]),
        (0.35 * 0.5, {}, [0.175, 1 - 0.825, 0.17, 0.18], [0.16, 0.19, 0.2]),
        (0.0312, {}, [0.03, 0.031, 0.0312], [0.034, 0.04, 0]),
        (1 / 3, {}, [0.33, 0.333], [0.3, 0.34]),
        (0.81, {}, [3019 / 3744, 0.806], [0.8, 0.82]),
        (0, {}, [0, -0.0, 1e-17], [0.01]),
        (1201, {}, [1201.0, np.int64(1201)], [1200, "1201", None, float("nan")]),
        (1234.56, {"decimals": 0}, [1235, 1234.6], [1234, 1236]),
        (0.001, {"decimals": 2}, [0.001], [0]),
        ([0.5, "A", 0.002], {}, [(0.5, " a", 0.002)], [[0.5, "a", 0], [0.5, "a"], 0.5]),
        (True, {}, [True], [False]),
    ],
)
def test_a_questions_tolerance_suits_its_answer(answer, options, right, wrong):
    assert [guess for guess in right + wrong if accepts(answer, guess, **options)] == right


@given(st.floats(-1e6, 1e6).filter(lambda x: abs(x) > 1e-9))
def test_the_precision_that_students_are_told_is_always_enough(answer):
    told = round(answer, 2) if abs(answer) > 0.005 else float(f"{answer:.2g}")
    assert accepts(answer, told) and accepts(answer, answer)
    assert not accepts(answer, 0) and not accepts(answer, answer + 0.02)
