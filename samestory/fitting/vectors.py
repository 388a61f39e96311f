"""Word vectors: learned from the corpus, or read off a multilingual transformer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samestory.features.arrays import quantise, unit
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.corpus import Corpus
from samestory.fitting.vocabulary import numbers_and_codes, written_in_chinese
from samestory.kernels import F32, I8, I32, Bools

WORD2VEC_DIM = 128
MOST_TERMS = 400  # Of one article: long ones would otherwise take most of the time and teach little more.
# Epochs are chosen to read about this many words, within these bounds.
_WORDS_TO_READ, _EPOCHS = 60_000_000, (3, 20)
COMMON_WORDS = 30_000  # Directions are fitted on these, whose vectors are the soundest.
_RIDGE = 10.0  # In words: a map fitted on fewer than some hundreds explains little.


@dataclass
class Passages:
    """The corpus as gensim reads it, again for each epoch: lists of word ids."""

    corpus: Corpus
    ids: I32  # Parallel to the corpus's terms.

    def __iter__(self) -> Iterator[list[int]]:
        return (article[article >= 0].tolist() for article in self.corpus.articles(self.ids, MOST_TERMS))

    @property
    def epochs(self) -> int:
        words = np.minimum(np.diff(self.corpus.first_term), MOST_TERMS).sum()
        return int(np.clip(_WORDS_TO_READ // words, *_EPOCHS))

    def counts(self, words: int) -> I32:
        return np.bincount(self.ids[self.ids >= 0], minlength=words).astype(np.int32)


def word2vec(passages: Passages, vocabulary: Vocabulary, epochs: int) -> F32:
    """Skip-gram vectors."""
    from gensim.models import Word2Vec

    # One worker, because more would make the result differ from run to run.
    model = Word2Vec(vector_size=WORD2VEC_DIM, sg=1, negative=5, sample=1e-4, min_count=1, workers=1, sorted_vocab=0)
    model.build_vocab_from_freq(dict(enumerate(np.maximum(passages.counts(len(vocabulary)), 1).tolist())))
    model.train(passages, total_examples=passages.corpus.size, epochs=epochs)
    return unit(model.wv.vectors[[model.wv.key_to_index[word] for word in range(len(vocabulary))]])


def distilled(words: list[str], transformer: str) -> F32:
    """Each word as a sentence-transformer reads it alone."""
    from samestory.features.encoders.neural import fastest_precision, open_transformer

    model = open_transformer(transformer).to(fastest_precision())
    return unit(model.encode(words, batch_size=512, convert_to_tensor=True).float().numpy())


def centred(vectors: F32, words: list[str]) -> F32:
    """Without each language's mean, which says only what language a word is in."""
    rows = vectors.copy()
    for language in languages(words):
        rows[language] -= rows[language].mean(0)
    return unit(rows)


def for_words(vectors: F32, words: list[str]) -> F32:
    """What a vocabulary stores. Whitened in full, 64 dimensions tell synonyms about as well as 128."""
    return _reduced(vectors, words, 64, 1.0)


def for_articles(vectors: F32, words: list[str]) -> F32:
    """What P-SIF is fitted on. Whitening in full would weaken the match between languages."""
    return _reduced(vectors, words, 128, 0.5)


def _reduced(vectors: F32, words: list[str], dim: int, whitening: float) -> F32:
    """The first principal components. Numbers and codes get random directions: no two mean the same."""
    common = vectors[:COMMON_WORDS]
    variances, axes = np.linalg.eigh(common.T @ common)
    spread = np.sqrt(np.maximum(variances[::-1][:dim], 1e-4 * variances[-1]))
    rows = vectors @ (axes[:, ::-1][:, :dim] / spread**whitening)
    numbers = numbers_and_codes(words)
    rows[numbers] = _random(int(numbers.sum()), rows.shape[1])
    return unit(rows)


def carried_over(own: F32, inherited: I8, ids: I32, sound: Bools) -> I8:
    """Rows in the space of `inherited`. A word with an id there keeps its row, and the others' are regressed on `own`.

    Only `sound` rows of `own` are believed. What the regression leaves unexplained is filled in at random, so that new
    words of which little is known are unlike each other.
    """
    rows = inherited[ids]
    known, fresh = sound & (ids >= 0), ids < 0
    gram = own[known].T @ own[known] + _RIDGE * np.eye(own.shape[1], dtype=np.float32)
    guess = (own[fresh] * sound[fresh, None]) @ np.linalg.solve(gram, own[known].T @ unit(rows[known]))
    rest = np.sqrt(np.maximum(0, 1 - np.square(guess).sum(1, keepdims=True)))
    rows[fresh] = quantise(guess + rest * _random(*guess.shape))
    return rows


def languages(words: list[str]) -> list[Bools]:
    chinese = written_in_chinese(words)
    return [language for language in (chinese, ~chinese) if language.any()]


def _random(rows: int, dim: int) -> F32:
    return unit(np.random.default_rng(0).normal(size=(rows, dim)))
