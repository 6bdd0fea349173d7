"""The shipped sentence vectors, and the optional encoder that made them.

The slow tests run the real model, which they download from Hugging Face.
"""

import gzip
import io
import runpy
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from class_tools import as_bytes, run, solved
from lesson_tools import key_of, master
from pytest import approx

from autograde.course.lessons.catalogue import CHECKOUT
from autograde.grading.submission import grade_submission
from autograde.handouts.kit import kit_files
from textcat_utils import embed_texts, load_polarity, load_polarity_vectors
from textcat_utils.corpora import encoder

LESSON = "12_embeddings"
PACKED = "textcat_utils/data/polarity-minilm.npy.gz"


@pytest.fixture(scope="module")
def model_files():
    return encoder._downloaded()


def test_each_review_has_a_vector_of_length_one():
    vectors = load_polarity_vectors()
    assert vectors.shape == (len(load_polarity()), 384)
    assert np.linalg.norm(vectors, axis=1) == approx(1)
    assert (CHECKOUT / PACKED).stat().st_size == approx(3.4e6, abs=1e5)


def test_the_kit_has_the_vectors_their_licence_and_the_same_extra():
    files = kit_files()
    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    theirs = tomllib.loads(files["pyproject.toml"].decode())["project"]
    extra = ours["optional-dependencies"]["embeddings"]
    assert theirs["optional-dependencies"] == {"embeddings": extra}
    assert set(extra) <= set(ours["optional-dependencies"]["dev"])
    not_the_graders = [name for name in ours["license-files"] if not name.startswith("autograde/")]
    assert theirs["license-files"] == not_the_graders
    assert {PACKED, *theirs["license-files"]} <= files.keys()


def test_without_the_extra_the_vectors_load_and_the_encoder_says_what_to_install(
    student_python, tmp_path
):
    script = "from textcat_utils import *; print(load_polarity_vectors().shape); embed_texts(['a'])"
    done = run(student_python, "-I", "-c", script, cwd=tmp_path, check=False)
    assert done.stdout == "(10662, 384)\n"
    assert "pip install onnxruntime tokenizers huggingface-hub" in done.stderr.splitlines()[-1]


def test_an_answer_can_read_the_vectors_in_the_sandbox(launcher):
    answer = master(LESSON).by_exercise("answer")["mean_pool"].source
    answer += "\n\nfrom textcat_utils import load_polarity_vectors\npooled = mean_pool\n"
    answer += "mean_pool = lambda *batch: pooled(*batch) * len(load_polarity_vectors()) / 10662"
    files = {f"{LESSON}.ipynb": as_bytes(solved(LESSON, mean_pool=answer))}
    result = grade_submission(key_of(LESSON), files, launcher).result
    assert (result.status, {each.state for each in result.exercises}) == ("graded", {"right"})


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        ("a fine film", r"write \[text\]"),
        (None, "takes a list of texts"),
        (pd.DataFrame({"text": ["a fine film"]}), "one column"),
        (pd.Series(["a fine film", np.nan]), "position 1 is nan"),
        ([["a", "fine", "film"]], "position 0 is"),
    ],
)
def test_what_is_not_a_list_of_texts_is_explained(texts, advice):
    with pytest.raises(TypeError, match=advice):
        embed_texts(texts)


def test_a_wrong_folder_is_explained(tmp_path):
    with pytest.raises(FileNotFoundError, match="is not a folder"):
        embed_texts(["a"], tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="has no tokenizer.json and no model.onnx"):
        embed_texts(["a"], tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("<html>")
    with pytest.raises(ValueError, match="can't be read"):
        embed_texts(["a"], tmp_path)


def test_offline_it_says_how_to_use_a_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    script = "from textcat_utils import embed_texts; embed_texts(['a'])"
    said = run(sys.executable, "-c", script, check=False).stderr.splitlines()[-1]
    assert "could not be downloaded" in said and "folder=" in said


@pytest.mark.slow
def test_the_real_model_gives_the_shipped_vectors():
    texts = load_polarity()["text"]
    rows = [*range(0, len(texts), 50), texts.str.len().argmax(), len(texts) - 1]
    fresh, shipped = embed_texts(texts[rows]), load_polarity_vectors()[rows]
    assert np.abs(fresh - shipped).max() < 0.002
    assert np.sum(fresh * shipped, axis=1).min() > 0.9998
    pack = runpy.run_path(str(CHECKOUT / "scripts" / "rebuild_vectors.py"))["pack"]
    repacked = np.load(io.BytesIO(gzip.decompress(pack(fresh))))
    assert repacked.dtype == np.int8
    assert repacked / np.linalg.norm(repacked, axis=1, keepdims=True) == approx(fresh, abs=0.002)


@pytest.mark.slow
def test_no_texts_empty_texts_and_a_very_long_one(capsys):
    assert embed_texts([]).shape == (0, 384)
    odd = embed_texts(["", " \n", "🎬 映画", "fine " * 254])
    assert np.linalg.norm(odd, axis=1) == approx(1) and capsys.readouterr().out == ""
    assert embed_texts(["fine " * 254 + "awful " * 100_000])[0] == approx(odd[-1], abs=1e-6)
    assert "cut short: 1 of 1" in capsys.readouterr().out


@pytest.mark.slow
def test_a_folder_serves_in_either_layout(model_files, tmp_path):
    for file in model_files:
        (tmp_path / file.name).symlink_to(file)
    expected = embed_texts(["a fine film"])
    for folder in (str(tmp_path), model_files[0].parent):
        assert embed_texts(["a fine film"], folder) == approx(expected, abs=1e-6)


@pytest.mark.slow
def test_the_lessons_optional_cell_works(capsys):
    cells = [cell.source for cell in master(LESSON).cells]
    [optional] = (source for source in cells if "my_texts = []" in source)
    [contest] = (source for source in cells if "on_encoder = " in source)
    reviews = load_polarity()
    given = {"texts": reviews["text"].to_numpy(), "y": (reviews["label"] == "pos").to_numpy()}
    given |= {"train": slice(None), "encoded": load_polarity_vectors()}
    exec("from sklearn.feature_extraction.text import CountVectorizer", given)
    exec("from sklearn.linear_model import LogisticRegression", given)
    exec(contest.partition("svm = ")[0], given)
    exec(optional.replace("[]  # for example", ""), given)
    good, bad = (line.replace(",", "").split() for line in capsys.readouterr().out.splitlines())
    assert good[3] == bad[3] and float(good[5]) > 0.5 > float(bad[5])
