"""Texts as vectors, by the model all-MiniLM-L6-v2. This needs the optional extra ``embed``."""

from collections.abc import Sequence
from functools import cache
from itertools import batched, groupby
from typing import Any

import numpy as np

MODEL, DIMENSION = "Xenova/all-MiniLM-L6-v2", 384
NEEDS = f'`pip install onnxruntime "tokenizers>=1" huggingface_hub`, and a download of {MODEL}'
WINDOW = 254  # The model's makers give it 256 tokens at most, and two mark the start and the end.
BATCH = 1024  # Tokens that the network reads at once, which bounds its memory.


def embed(texts: str | Sequence[str]) -> np.typing.NDArray[np.float64]:
    """One row of length 1 for each text. The first call downloads the model (90 MB)."""
    column = np.array(texts, dtype=object, ndmin=1)  # A lone string is one text.
    for i, text in enumerate(column):
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"text {i} must be a string that is not blank, not {text!r:.40}")
    tokenizer, network = _model()
    # A long text is read one window at a time, and every token adds to its vector.
    windows = []
    for row, text in enumerate(column):
        start, *tokens, end = tokenizer.encode(text).ids
        for first in range(0, max(len(tokens), 1), WINDOW):
            windows.append((row, [start, *tokens[first : first + WINDOW], end]))
    # Windows of the same length go through the network together, which is twice as fast.
    X = np.zeros((len(column), DIMENSION))
    for length, alike in groupby(sorted(windows, key=lambda w: len(w[1])), lambda w: len(w[1])):
        for batch in batched(alike, BATCH // length):
            rows, ids = (np.array(part, dtype=np.int64) for part in zip(*batch, strict=True))
            feed = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            np.add.at(X, rows, network.run(None, feed)[0].sum(axis=1))
    return np.asarray(X / np.linalg.norm(X, axis=1, keepdims=True))


@cache
def _model() -> tuple[Any, Any]:
    try:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile(), InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    except (ImportError, AttributeError, OSError) as error:  # tokenizers 0.x: AttributeError
        raise RuntimeError(f"embed needs {NEEDS}. Here: {error}") from error
