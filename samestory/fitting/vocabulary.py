"""Choosing a vocabulary's words, and counting them within each language."""

import re

import numpy as np

from samestory.features.vocabulary import Vocabulary
from samestory.fitting.corpus import Corpus
from samestory.kernels import F64, Bools

_LEAST_ARTICLES = 3  # Fewer contexts than this give a word no usable vector.
_LEAST_NUMBER_RATE = 1e-3  # A rarer number is as telling as an unknown word, and has no meaning to learn.
# A base vocabulary's counts weigh as much as this many articles of each language. Without one, a few articles are
# added that have no word at all, so that a stray article of the other language does not make its words common.
_BASE_ARTICLES, _EMPTY_ARTICLES = 2_000, 50
_TERMS_PER_ARTICLE = 200
_IDEOGRAPH, _DIGIT, _LETTER = re.compile(r"[\u3400-\u9fff]"), re.compile(r"\d"), re.compile(r"[^\W\d]")


def written_in_chinese(words: list[str]) -> Bools:
    return _having(_IDEOGRAPH, words)


def numbers_and_codes(words: list[str]) -> Bools:
    return _having(_DIGIT, words)


def count_words(corpus: Corpus, base: Vocabulary | None, most: int) -> Vocabulary:
    """The words of `corpus` and `base` with their weights, and no vectors yet."""
    inherited = np.flatnonzero(~np.isin(base.stems, corpus.stems)) if base else np.empty(0, np.int64)
    stems = np.concatenate([corpus.stems, base.stems[inherited]]) if base else corpus.stems
    words = corpus.words + [base.words[i] for i in inherited] if base else corpus.words
    articles, uses = _counts(corpus, len(stems))
    eligible = articles.sum(0) >= _LEAST_ARTICLES
    prior = _BASE_ARTICLES if base else _EMPTY_ARTICLES
    all_articles = np.bincount(corpus.chinese, minlength=2)[:, None] + prior
    all_uses = uses.sum(1, keepdims=True) + prior * _TERMS_PER_ARTICLE
    if base:
        ids = base.find(stems)
        known = np.flatnonzero(ids >= 0)
        language = written_in_chinese(words)[known].astype(int)
        articles[language, known] += prior * np.exp(-base.idf[ids[known]])
        uses[language, known] += prior * _TERMS_PER_ARTICLE * base.frequency[ids[known]]
    rate, frequency = (articles / all_articles).max(0), (uses / all_uses).max(0)
    eligible &= _having(_LETTER, words) | (rate >= _LEAST_NUMBER_RATE)
    if base:
        eligible[known] = True
    # Between count and rate: the smaller language keeps its words, but not all of its rarest.
    claim = np.where(eligible, (articles / np.sqrt(all_articles)).max(0), 0)
    chosen = np.argsort(-claim, kind="stable")[: min(most, eligible.sum())]
    chosen = chosen[np.argsort(-frequency[chosen], kind="stable")]
    return Vocabulary.of(
        stems[chosen],
        [words[i] for i in chosen],
        -np.log(rate[chosen]).astype(np.float32),
        frequency[chosen].astype(np.float32),
        np.empty((len(chosen), 0), np.int8),
    )


def _counts(corpus: Corpus, terms: int) -> tuple[F64, F64]:
    """For English and for Chinese: how many articles have each term, and how often it is used."""
    articles, uses = np.zeros((2, terms)), np.zeros((2, terms))
    for language, article in zip(corpus.chinese.astype(int), corpus.articles(corpus.terms), strict=True):
        distinct, counts = np.unique(article, return_counts=True)
        articles[language, distinct] += 1
        uses[language, distinct] += counts
    return articles, uses


def _having(pattern: re.Pattern[str], words: list[str]) -> Bools:
    return np.array([pattern.search(word) is not None for word in words], np.bool_)
