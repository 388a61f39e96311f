"""What a user could do without samestory: each baseline turns texts into rows whose dot product is their likeness.

They read the raw title and text, and share no code with the engine.
"""

import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, issparse

from samestory.article import Article
from samestory.errors import ModelError, SettingsError
from samestory.features.encoders.neural import DEFAULT_TRANSFORMER, fastest_precision, open_transformer
from samestory.kernels import F64, I64

LOOK_BACK = 20_000  # Articles. It keeps the search for the nearest earlier one from growing with the square.
_BLOCK = 256
_WORD = re.compile(r"\w")


class Baseline(NamedTuple):
    name: str
    description: str
    module: str  # What it needs installed.
    rows: Callable[[list[str]], Any]

    def of(self, articles: Sequence[Article]) -> Any:
        return self.rows([f"{article.title}\n{article.text}".strip() for article in articles])


def _words(text: str) -> list[str]:
    import rjieba

    return [word for word in rjieba.cut(text.lower()) if _WORD.search(word)] or [text]


def _tfidf(texts: list[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=_words, sublinear_tf=True).fit_transform(texts)


def _simhash(texts: list[str]) -> Any:
    from simhash import Simhash

    hashes = np.array([Simhash(_words(text)).value for text in texts], np.uint64)
    bits = np.unpackbits(hashes.view(np.uint8).reshape(-1, 8), axis=1)
    return np.hstack([bits, 1 - bits]) / 8


def _datasketch(texts: list[str]) -> Any:
    from datasketch import MinHash

    squeezed = (" ".join(text.lower().split()) for text in texts)
    shingles = ({text[i : i + 5].encode(errors="replace") for i in range(max(1, len(text) - 4))} for text in squeezed)
    minima = np.array([sketch.hashvalues for sketch in MinHash.generator(shingles, num_perm=128)])
    # A column for each value of each permutation, so that a dot product counts the minima that agree.
    columns = np.stack([np.unique(column, return_inverse=True)[1] for column in minima.T], axis=1)
    columns += len(texts) * np.arange(128)
    return csr_matrix((np.full(columns.size, 128**-0.5), columns.ravel(), 128 * np.arange(len(texts) + 1)))


def _encoder(texts: list[str]) -> Any:
    from samestory.features.arrays import unit

    model = open_transformer(DEFAULT_TRANSFORMER).to(fastest_precision())
    return unit(model.encode(texts, convert_to_tensor=True, show_progress_bar=False).float().numpy())


BASELINES = (
    Baseline("tfidf", "cosine of scikit-learn's TF-IDF over jieba words, fitted on the file", "sklearn", _tfidf),
    Baseline("simhash", "the simhash package over jieba words: the share of 64 bits that agree", "simhash", _simhash),
    Baseline("datasketch", "datasketch's MinHash of character 5-grams, 128 permutations", "datasketch", _datasketch),
    Baseline("encoder", f"cosine of {DEFAULT_TRANSFORMER}", "sentence_transformers", _encoder),
)


def choose_baselines(names: Sequence[str] = ()) -> tuple[list[Baseline], dict[str, str]]:
    """TF-IDF and the named ones, or all of them; and why each of the others is not run."""
    known = [baseline.name for baseline in BASELINES]
    if unknown := sorted(set(names) - set(known)):
        raise SettingsError(f"the baseline {unknown[0]!r} is not one of {', '.join(known)}")
    absent = {}
    for baseline in BASELINES[1:]:
        if names and baseline.name not in names:
            absent[baseline.name] = "it was not asked for"
        elif not find_spec(baseline.module):
            absent[baseline.name] = f"{baseline.module.replace('_', '-')} is not installed"
        elif baseline.name == "encoder":
            try:
                open_transformer(DEFAULT_TRANSFORMER)
            except ModelError as error:
                absent[baseline.name] = str(error)
    return [baseline for baseline in BASELINES if baseline.name not in absent], absent


def likeness(a: Any, b: Any) -> F64:
    """Of each row of `a` and the same row of `b`."""
    return np.asarray((a.multiply(b) if issparse(a) else a * b).sum(1), np.float64).ravel().round(6)


def nearest_earlier(rows: Any, times: F64, window: float) -> tuple[I64, F64]:
    """Each row's most alike earlier row within the window, and their likeness; minus infinity if there is none.

    A time of NaN is within every window.
    """
    nearest, best = [], []
    for start in range(0, rows.shape[0], _BLOCK):
        end, first = min(start + _BLOCK, rows.shape[0]), max(0, start - LOOK_BACK)
        block = rows[start:end] @ rows[first:end].T
        block = (block.toarray() if issparse(block) else block).astype(np.float64).round(6)
        block[np.arange(start, end)[:, None] <= np.arange(first, end)] = -np.inf
        block[np.abs(times[start:end, None] - times[first:end]) > window] = -np.inf
        nearest.append(first + block.argmax(1))
        best.append(block.max(1))
    return np.concatenate(nearest), np.concatenate(best)
