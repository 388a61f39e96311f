"""Paragraph vectors (PV-DBOW; Le and Mikolov, 2014), trained by gensim.

Inference is done here, because gensim's starts from Python's salted hash and draws on one generator for all texts. This
starts from zero and draws by a word's position, so the same text always has the same vector.
"""

from pathlib import Path
from typing import Self

import numpy as np

from samestory.features.arrays import check_rows, quantise, read_arrays
from samestory.features.batch import Text, Tokens
from samestory.features.vocabulary import Vocabulary
from samestory.kernels import F32, I8, I32, kernel, mix

FILE = "doc2vec.npz"
NEGATIVES = 5
SAMPLE = 1e-3  # Words more frequent than this count for less.
_EPOCHS, _RATE = 10, 0.05
_MAX_WORDS = 400
_NOISE = 2**20


class Doc2Vec:
    def __init__(self, outputs: F32, counts: I32, mean: F32) -> None:
        """`outputs` is the network's output layer and `counts` each word's uses in training, both by word."""
        self._outputs, self._counts, self._mean = outputs.astype(np.float16).astype(np.float32), counts, mean
        self._weights = np.minimum(1, np.sqrt(SAMPLE * counts.sum() / np.maximum(counts, 1))) * (counts > 0)
        odds = np.cumsum(counts**0.75)
        self._noise = np.searchsorted(odds, (np.arange(_NOISE) + 0.5) * odds[-1] / _NOISE).astype(np.int32)

    @property
    def dim(self) -> int:
        return int(self._outputs.shape[1])

    def encode(self, text: Text, tokens: Tokens, ids: I32, spans: I32) -> I8:
        vectors = self._infer([ids[start:end] for start, end in tokens.first_token[spans].tolist()])
        return quantise((vectors - self._mean) * vectors.any(1, keepdims=True))

    def centred_on(self, passages: list[I32]) -> Self:
        return type(self)(self._outputs, self._counts, self._infer(passages).mean(0))

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, outputs=self._outputs.astype(np.float16), counts=self._counts, mean=self._mean)

    def _infer(self, passages: list[I32]) -> F32:
        vectors = np.zeros((len(passages), self.dim), np.float32)
        for ids, vector in zip(passages, vectors, strict=True):
            known = ids[ids >= 0]
            _descend(self._outputs, self._weights, self._noise, known[self._counts[known] > 0][:_MAX_WORDS], vector)
        return vectors


def load(folder: Path, vocabulary: Vocabulary) -> Doc2Vec:
    outputs, counts, mean = read_arrays(folder / FILE, "outputs", "counts", "mean")
    check_rows(folder / FILE, len(vocabulary), outputs, counts)
    return Doc2Vec(outputs, counts, mean)


@kernel
def _descend(outputs: F32, weights: F32, noise: I32, words: I32, vector: F32) -> None:
    """Stochastic gradient descent on the negative-sampling loss, with the output layer held still."""
    for epoch in range(_EPOCHS):
        for place in range(len(words)):
            rate = _RATE * (1 - epoch / _EPOCHS) * weights[words[place]]
            for draw in range(NEGATIVES + 1):
                word = noise[mix(mix(epoch, place), draw) & (_NOISE - 1)] if draw else words[place]
                logit = 0.0
                for j in range(len(vector)):
                    logit += vector[j] * outputs[word, j]
                step = rate * ((draw == 0) - 1 / (1 + np.exp(-logit)))
                for j in range(len(vector)):
                    vector[j] += step * outputs[word, j]
