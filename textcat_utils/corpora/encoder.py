"""Lesson 12's sentence vectors: those that ship with the course, and the encoder that made them.

The encoder's libraries are an optional extra, so they are imported only when it is used.
"""

import functools
import gzip
import importlib.util
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from textcat_utils.corpora import DATA
from textcat_utils.message import Message

# sentence-transformers/all-MiniLM-L6-v2 as ONNX, at the commit that made the shipped vectors.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("tokenizer.json", "onnx/model.onnx")
DIMENSIONS = 384
MOST_TOKENS = 256  # where the model's authors cut a text off


def load_polarity_vectors() -> np.ndarray:
    """A row of 384 numbers, of length 1, for each row of `load_polarity()`, in the same order.

    They come from the sentence encoder all-MiniLM-L6-v2 (Apache-2.0), rounded to a byte each.
    """
    with gzip.open(DATA / "polarity-minilm.npy.gz") as packed:
        vectors = np.load(packed).astype(float)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed_texts(texts: Iterable[str], folder: str | os.PathLike[str] | None = None) -> np.ndarray:
    """A row of 384 numbers, of length 1, for each text: as `load_polarity_vectors` has for its own.

    Needs the `embeddings` extra. The model, all-MiniLM-L6-v2, is for English and reads the first
    256 tokens of a text. The first call downloads its 90 MB from Hugging Face, unless `folder`
    holds its `tokenizer.json` and `model.onnx`. The texts never leave this computer.
    """
    texts = _listed(texts)
    tokenizer, network = _model(None if folder is None else Path(folder).expanduser().resolve())
    vectors, too_long = np.empty((len(texts), DIMENSIONS)), 0
    # One at a time: batches would save only a quarter, and this way nothing is padded.
    for row, text in enumerate(texts):
        ids = list(tokenizer.encode(text).ids)
        if len(ids) > MOST_TOKENS:
            ids = ids[: MOST_TOKENS - 1] + ids[-1:]  # the last token marks the end
            too_long += 1
        batch = np.array([ids], dtype=np.int64)
        inputs = {
            "input_ids": batch,
            "attention_mask": np.ones_like(batch),
            "token_type_ids": np.zeros_like(batch),
        }
        vectors[row] = network.run(None, inputs)[0][0].mean(axis=0)
    if too_long:
        Message(
            "waiting",
            f"Texts that were cut short: {too_long} of {len(texts)}.",
            [f"The encoder reads only the first {MOST_TOKENS} tokens, or about 200 words."],
        ).show()
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _listed(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise TypeError("embed_texts takes a list of texts: for just one, write [text].")
    if getattr(texts, "ndim", 1) != 1:
        raise TypeError('embed_texts takes one column of texts, as in table["text"], not a table.')
    texts = list(texts)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"Each text must be a string, and the one at position {position} is {text!r:.40}."
            )
    return texts


@functools.lru_cache(maxsize=1)
def _model(folder: Path | None) -> tuple[Any, Any]:
    needed = ["onnxruntime", "tokenizers"] + ["huggingface_hub"] * (folder is None)
    if not all(map(importlib.util.find_spec, needed)):
        raise ImportError(
            "embed_texts needs the course's optional `embeddings` extra. To add its libraries, run "
            "`%pip install onnxruntime tokenizers huggingface-hub` in a new cell. The lesson's "
            "exercises work without them."
        )
    import onnxruntime
    from tokenizers import Tokenizer

    words, weights = _downloaded() if folder is None else _found_in(folder)
    options = onnxruntime.SessionOptions()
    # Threads that spin while they wait double the cost on a computer that a class shares.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        settings = json.loads(words.read_bytes()) | {"padding": None, "truncation": None}
        tokenizer = Tokenizer.from_str(json.dumps(settings))
        network = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
    except Exception as error:  # the two libraries' errors share no narrower class
        raise ValueError(
            f"The model's files in {words.parent} can't be read. If they were cut short, fetch "
            f"them again from https://huggingface.co/{REPOSITORY}. ({error})"
        ) from None
    if network.get_outputs()[0].shape[-1] != DIMENSIONS:
        raise ValueError(f"{weights} is another model: embed_texts needs {REPOSITORY}.")
    # From version 1 of its library, a tokenizer must be compiled before it can encode.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, network


def _downloaded() -> list[Path]:
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(REPOSITORY, name, revision=REVISION)) for name in FILES]
    except Exception as error:  # which one depends on the version of the client
        raise ConnectionError(
            f"The model could not be downloaded ({type(error).__name__}). If this computer is "
            f"offline, fetch {' and '.join(FILES)} from https://huggingface.co/{REPOSITORY} on "
            'another, put them in a folder, and call embed_texts(texts, folder="that folder").'
        ) from None


def _found_in(folder: Path) -> list[Path]:
    """The files may be laid out as on Hugging Face, or lie side by side."""
    if not folder.is_dir():
        raise FileNotFoundError(
            f"{folder} is not a folder. Give the one that holds tokenizer.json and model.onnx, or "
            "leave `folder` out to download them."
        )
    paths = [folder / (name if (folder / name).exists() else Path(name).name) for name in FILES]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise FileNotFoundError(
            f"{folder} has no {' and no '.join(missing)}. The model's files are at "
            f"https://huggingface.co/{REPOSITORY}."
        )
    return paths
