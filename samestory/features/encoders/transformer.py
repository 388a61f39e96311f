"""A sentence-transformer's vectors, whitened (Su et al., 2021)."""

from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samestory.errors import ModelError
from samestory.features.arrays import quantise, read_arrays
from samestory.features.batch import PUNCTUATION, Text, Tokens
from samestory.features.characters import to_string
from samestory.features.encoders.neural import open_transformer
from samestory.features.vocabulary import Vocabulary
from samestory.kernels import F32, I8, I32

FILE = "transformer.npz"
_MAX_CHARACTERS = 4_000  # More than the model reads, and a bound on the work of cutting a text into pieces.


class Whitened(NamedTuple):
    name: str
    model: Any
    mean: F32
    projection: F32

    @property
    def dim(self) -> int:
        return int(self.projection.shape[1])

    def encode(self, text: Text, tokens: Tokens, ids: I32, spans: I32) -> I8:
        vectors = np.zeros((len(spans), self.dim), np.float32)
        # One at a time, because padding and the shape of a batch change the last bits.
        for vector, (first, end) in zip(vectors, spans.tolist(), strict=True):
            if (tokens.kind[tokens.first_token[first] : tokens.first_token[end]] != PUNCTUATION).any():
                read = self.model.encode(passage(text, first, end), show_progress_bar=False)
                vector[:] = (read - self.mean) @ self.projection
        return quantise(vectors)

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, name=self.name, mean=self.mean, projection=self.projection)


def passage(text: Text, first: int, end: int) -> str:
    """The opening of a span of sentences, as a transformer is given it."""
    bounds = np.minimum(text.first_char[first : end + 1], text.first_char[first] + _MAX_CHARACTERS).tolist()
    return " ".join(to_string(text.shown[start:stop]) for start, stop in pairwise(bounds) if start < stop)


def load(folder: Path, vocabulary: Vocabulary) -> Whitened:
    name, mean, projection = read_arrays(folder / FILE, "name", "mean", "projection")
    model = open_transformer(str(name))
    if model.encode("", show_progress_bar=False).shape != mean.shape:
        raise ModelError(f"{name} is no longer the model that {folder / FILE} was fitted with")
    return Whitened(str(name), model, mean, projection)
