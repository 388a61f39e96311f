"""Fitting P-SIF and folding it into one table."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import MiniBatchDictionaryLearning, sparse_encode
from sklearn.utils.extmath import randomized_svd

from samestory.features.arrays import quantise, unit
from samestory.features.encoders.psif import BANK, PSif
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.vectors import MOST_TERMS, Passages, carried_over
from samestory.fitting.vocabulary import numbers_and_codes
from samestory.kernels import F32

_SAMPLE = 8_000  # Articles of each language that the components are fitted on.
_ATOM_WORDS = 20_000  # The commonest words, which the topics are fitted on.


class Recipe(NamedTuple):
    """In benchmarks/word_vectors.py, 5 to 40 topics judge events alike, and more of them join the languages better."""

    topics: int = 20
    nonzero: int = 10  # Topics that one word may belong to.
    smoothing: float = 1e-3  # The a of SIF's weight a / (a + p).
    common: int = 2  # Components removed.
    dim: int = 96
    whitening: float = 0.5  # 0 keeps each component's spread, 1 levels them.


def fit_psif(passages: Passages, vocabulary: Vocabulary, vectors: F32, recipe: Recipe) -> PSif:
    coefficients = topic_coefficients(vectors, recipe) * _sif(vocabulary, recipe)[:, None]
    bags = _bags(passages, len(vocabulary))
    articles = unit(np.hstack([bags @ (topic[:, None] * vectors) for topic in coefficients.T]))
    _, spread, components = randomized_svd(articles, recipe.common + recipe.dim, n_iter=4, random_state=0)
    projection = components[recipe.common :].T / spread[recipe.common :] ** recipe.whitening
    blocks = np.split(projection, recipe.topics)
    rows = np.zeros((len(vocabulary), projection.shape[1]), np.float32)
    for topic, block in zip(coefficients.T, blocks, strict=True):
        rows += topic[:, None] * (vectors @ block)
    return _fold(rows)


def extend_psif(base: PSif, old: Vocabulary, new: Vocabulary, recipe: Recipe) -> PSif:
    """`base` for another vocabulary, in the same space, and with SIF weights from the new counts."""
    ids = old.find(new.stems)
    rows = carried_over(unit(new.vectors), base.table, ids, ~numbers_and_codes(new.words))
    lengths = base.weights[: len(old)] / _sif(old, recipe)
    weights = np.where(ids < 0, np.median(lengths), lengths[ids]) * _sif(new, recipe)
    return PSif(
        np.vstack([rows, base.table[len(old) :]]),
        np.concatenate([np.rint(weights).clip(0, 255).astype(np.uint8), base.weights[len(old) :]]),
    )


def topic_coefficients(vectors: F32, recipe: Recipe) -> F32:
    """Each word as a sparse mix of topic atoms, at length 1."""
    learner = MiniBatchDictionaryLearning(recipe.topics, alpha=0.1, max_iter=2, fit_algorithm="cd", random_state=0)
    with warnings.catch_warnings(action="ignore"):  # A word that needs fewer atoms than it may have is no fault.
        atoms = learner.fit(vectors[:_ATOM_WORDS]).components_
        return unit(sparse_encode(vectors, atoms, algorithm="omp", n_nonzero_coefs=recipe.nonzero))


def _sif(vocabulary: Vocabulary, recipe: Recipe) -> F32:
    return recipe.smoothing / (recipe.smoothing + vocabulary.frequency)


def _bags(passages: Passages, words: int) -> Any:
    corpus = passages.corpus
    articles = [article[article >= 0] for article in corpus.articles(passages.ids, MOST_TERMS)]
    order = np.random.default_rng(0).permutation(corpus.size)
    chosen = [articles[i] for side in (True, False) for i in order[corpus.chinese[order] == side][:_SAMPLE]]
    columns = np.concatenate(chosen)
    bags = csr_matrix(
        (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, chosen)])), (len(chosen), words)
    )
    bags.sum_duplicates()
    return bags


def _fold(rows: F32) -> PSif:
    lengths = np.linalg.norm(rows, axis=1)
    usual = np.median(lengths)
    banks = np.random.default_rng(0).normal(size=(2 * BANK, rows.shape[1]))
    lengths = np.concatenate([lengths, np.full(BANK, 0.5 * usual), np.full(BANK, 0.3 * usual)])
    return PSif(quantise(np.vstack([rows, banks])), np.rint(255 * lengths / lengths.max()).astype(np.uint8))
