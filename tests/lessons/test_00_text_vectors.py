import re

import numpy as np
import pytest
from every_lesson import *  # noqa: F403
from pytest import approx
from scipy.sparse import csr_array

from autograde.reference import vectors

LESSON = "00_text_vectors"
REFERENCE = vectors
pytestmark = pytest.mark.slow  # an optional lesson
KEEP_VARIABLES = True


def test_the_worked_examples(f):
    documents = [["oil", "up", "up"], ["oil", "gas"]]
    assert f["tokenize"]("U.S. wheat up 3.5%") == ["u", "s", "wheat", "up"]
    assert f["ngrams"](["interest", "rates", "rose"], 2) == ["interest rates", "rates rose"]
    assert f["build_vocabulary"](documents, 1) == {"gas": 0, "oil": 1, "up": 2}
    assert f["build_vocabulary"](documents, 2) == {"oil": 0}


def test_the_two_headlines(f):
    first, second = map(f["tokenize"], ["Oil up as wheat falls", "Wheat up as oil falls"])
    assert sorted(first) == sorted(second)
    assert set(f["ngrams"](first, 2)) & set(f["ngrams"](second, 2)) == {"up as"}


def test_idf_of_terms_in_all_a_tenth_and_a_hundredth(f):
    counts = csr_array((np.arange(100)[:, None] < [100, 10, 1]).astype(int))
    assert f["idf_weights"](counts) == approx([0, 2.3, 4.6], abs=0.01)


def test_doubling_a_story_leaves_its_vector_alone(f):
    once, twice = f["tfidf_vectors"](csr_array([[1, 3], [2, 6]]), np.array([2, 0.5])).toarray()
    assert once == approx(twice)


def test_a_short_energy_story_goes_to_farming(f, variables):
    assert f["nearest_centre"](csr_array([[1, 0]]), variables["point_centres"]) == ["farming"]


def test_better_vectors_give_better_accuracy(variables):
    assert list(variables["trials"].values()) == approx(
        [0.287, 0.543, 0.887, 0.893, 0.957, 0.957], abs=1e-3
    )
    assert len(variables["larger"]) > 4 * len(variables["vocabulary"])


def test_accuracy_falls_when_the_stories_change(variables):
    assert list(variables["shifted"].values()) == approx([0.943, 0.9, 0.42], abs=1e-3)


def test_outputs_that_the_prose_relies_on(solved):
    ours, theirs = map(float, re.findall(r"test accuracy: ([\d.]+)", solved.text))
    assert ours == approx(theirs, abs=0.03)
    for output in (
        "cells that differ from yours: 0",
        "energy oil crude",
        "{'farming': 29, 'energy': 22, 'trade': 18}",
    ):
        assert output in solved.text
