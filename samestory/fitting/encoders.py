"""Fitting the encoders that can stand in for P-SIF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samestory.article import Article
from samestory.features.cleaning import clean
from samestory.features.encoders.doc2vec import NEGATIVES, SAMPLE, Doc2Vec
from samestory.features.encoders.neural import lasting_name, open_transformer
from samestory.features.encoders.transformer import Whitened, passage
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.vectors import Passages

SAMPLED_ARTICLES = 2_000  # Enough for a mean, and for the first hundred principal components.
_DIM = 96
_FLOOR = 1e-3  # Of the largest variance. Whitening would blow a smaller one's noise up.


@dataclass
class _Tagged:
    passages: Passages

    def __iter__(self) -> Iterator[Any]:
        from gensim.models.doc2vec import TaggedDocument

        return (TaggedDocument(words, [number]) for number, words in enumerate(self.passages))


def fit_doc2vec(passages: Passages, vocabulary: Vocabulary) -> Doc2Vec:
    import gensim

    model = gensim.models.Doc2Vec(
        _Tagged(passages),
        dm=0,
        vector_size=_DIM,
        negative=NEGATIVES,
        sample=SAMPLE,
        min_count=1,
        workers=1,
        epochs=max(10, passages.epochs),  # The fewest that gensim's documentation finds in published work.
    )
    outputs, counts = np.zeros((len(vocabulary), _DIM), np.float32), np.zeros(len(vocabulary), np.int32)
    outputs[model.wv.index_to_key], counts[model.wv.index_to_key] = model.syn1neg, model.wv.expandos["count"]
    articles = list(passages.corpus.articles(passages.ids))
    sample = articles[:: max(1, len(articles) // SAMPLED_ARTICLES)]
    return Doc2Vec(outputs, counts, np.zeros(_DIM, np.float32)).centred_on(sample)


def fit_whitening(articles: Sequence[Article], transformer: str) -> Whitened:
    model = open_transformer(transformer)
    text, _ = clean(articles)
    bounds = text.first_sentence.tolist()
    vectors = model.encode([passage(text, *bounds[i : i + 2]) for i in range(len(articles))], show_progress_bar=False)
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    projection = (axes / np.sqrt(np.maximum(variances, _FLOOR * variances[-1])))[:, ::-1][:, :_DIM]
    return Whitened(lasting_name(transformer), model, vectors.mean(0), projection.astype(np.float32))
