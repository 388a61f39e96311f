"""Fitting the part of a model that needs no labels: the vocabulary and the encoder."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import get_args

import numpy as np

from samestory.article import Article
from samestory.errors import ModelError
from samestory.features.arrays import quantise, unit
from samestory.features.encoders import EncoderName, choose_encoder, encoder_name, psif
from samestory.features.encoders.neural import DEFAULT_TRANSFORMER, open_transformer
from samestory.features.segmenting import Segmenter
from samestory.features.vocabulary import MAX_WORDS, Vocabulary
from samestory.fitting import vectors
from samestory.fitting.corpus import read_corpus
from samestory.fitting.encoders import SAMPLED_ARTICLES, fit_doc2vec, fit_whitening
from samestory.fitting.psif import Recipe, extend_psif, fit_psif
from samestory.fitting.vocabulary import count_words, numbers_and_codes

# About three for each of an encoder's dimensions: with fewer, its components are not defined or are noise.
LEAST_ARTICLES = LEAST_WORDS = 300
_LEAST_USES = 5  # Of a word whose skip-gram vector is believed: gensim's own default.
_EPOCHS_ON_A_BASE = 5  # Only the new words gain by them, and those are few.


def fit_words(
    articles: Iterable[Article],
    folder: Path,
    *,
    segmenter: Segmenter | None = None,
    encoder: EncoderName = "psif",
    distil: bool = False,
    transformer: str = DEFAULT_TRANSFORMER,
    base: Path | None = None,
    most_words: int = MAX_WORDS,
    report: Callable[[str], object] = lambda step: None,
) -> int:
    """Write a vocabulary and an encoder into `folder`, and return the number of distinct articles that they rest on.

    `distil` takes word vectors from the transformer, not from word2vec. `base` is a model folder to extend: its
    words keep their vectors and new words join their space, so a small corpus is enough and its ranker stays valid.
    `report` is told each step as it begins. Nothing is written unless all of them succeed.
    """
    if encoder not in get_args(EncoderName):
        raise ModelError(f"the encoder {encoder!r} is not one of {', '.join(get_args(EncoderName))}")
    if distil or encoder == "transformer":
        open_transformer(transformer)  # To fail before the long steps.
    inherited = Vocabulary.load(base) if base else None
    table = psif.load(base, inherited) if base and inherited and encoder == encoder_name(base) == "psif" else None

    report("Reading the corpus")
    sample: list[Article] = []
    corpus = read_corpus(_sampling(articles, sample), segmenter or Segmenter())
    _require(corpus.size, 1 if table else LEAST_ARTICLES, "distinct articles")
    vocabulary = count_words(corpus, inherited, min(most_words, MAX_WORDS))
    passages = vectors.Passages(corpus, vocabulary.find(corpus.stems)[corpus.terms])
    counts = passages.counts(len(vocabulary))
    _require(int(np.count_nonzero(counts)), 0 if table else LEAST_WORDS, "words that recur")

    words = vocabulary.words
    report("Distilling word vectors" if distil else "Learning word vectors")
    epochs = min(passages.epochs, _EPOCHS_ON_A_BASE) if inherited else passages.epochs
    own = vectors.distilled(words, transformer) if distil else vectors.word2vec(passages, vocabulary, epochs)
    own = vectors.centred(own, words)
    if inherited:
        ids = inherited.find(vocabulary.stems)
        sound = (distil | (counts >= _LEAST_USES)) & ~numbers_and_codes(words)
        vocabulary.vectors = vectors.carried_over(vectors.for_articles(own, words), inherited.vectors, ids, sound)
    else:
        vocabulary.vectors = quantise(vectors.for_words(own, words))

    report("Fitting the encoder")
    if table and inherited:
        save = extend_psif(table, inherited, vocabulary, Recipe()).save
    elif encoder == "psif":
        rows = unit(vocabulary.vectors) if inherited else vectors.for_articles(own, words)
        save = fit_psif(passages, vocabulary, rows, Recipe()).save
    elif encoder == "doc2vec":
        save = fit_doc2vec(passages, vocabulary).save
    else:
        save = fit_whitening(sample, transformer).save
    try:
        folder.mkdir(parents=True, exist_ok=True)
        vocabulary.save(folder)
        save(folder)
        choose_encoder(folder, encoder)
    except OSError as error:
        raise ModelError(f"cannot write the model to {folder}: {error.strerror}") from None
    return corpus.size


def _sampling(articles: Iterable[Article], sample: list[Article]) -> Iterator[Article]:
    """Pass `articles` on, and keep a reservoir sample of them."""
    chance = random.Random(0)
    for seen, article in enumerate(articles):
        if seen < SAMPLED_ARTICLES:
            sample.append(article)
        elif (place := chance.randrange(seen + 1)) < SAMPLED_ARTICLES:
            sample[place] = article
        yield article


def _require(found: int, least: int, what: str) -> None:
    if found < least:
        advice = " Give more articles, or extend a P-SIF model, such as the built-in one." * (least > 1)
        raise ModelError(f"the corpus has {found:,} {what}, and this fit needs at least {least:,}.{advice}")
