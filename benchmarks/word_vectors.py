"""Which word vectors, and how many topics? Scored on training-side data only. It needs the neural extra.

    python -m benchmarks.word_vectors DATA

An AUC says how well a logistic regression on TF-IDF cosine and the vectors' likeness tells one event from two.
"""

import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from benchmarks.corpora import LABELS, Record, records, unlabelled_articles, with_texts
from benchmarks.default_model import WORDS
from samestory.article import Article
from samestory.evaluation.metrics import same_story
from samestory.features.arrays import unit
from samestory.features.batch import PUNCTUATION
from samestory.features.cleaning import clean
from samestory.features.encoders import Encoder
from samestory.features.encoders.neural import DEFAULT_TRANSFORMER
from samestory.features.segmenting import Segmenter
from samestory.features.vocabulary import Vocabulary
from samestory.fitting import vectors
from samestory.fitting.corpus import read_corpus
from samestory.fitting.psif import Recipe, fit_psif
from samestory.fitting.vocabulary import count_words
from samestory.kernels import F32, F64

PROBES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_NEIGHBOURS = 3  # Each article of a stream is paired with so many earlier ones, the nearest by TF-IDF.


class Texts:
    def __init__(self, rows: list[Record], vocabulary: Vocabulary) -> None:
        self._text, _ = clean([Article(title=row.get("title", ""), text=row.get("text", "")) for row in rows])
        self._tokens = tokens = Segmenter().tokens(self._text)
        self._ids = vocabulary.ids(tokens)
        self._spans = np.stack([self._text.first_sentence[:-1], self._text.first_sentence[1:]], axis=1)
        owners = np.repeat(np.arange(len(rows)), np.diff(tokens.first_token[self._text.first_sentence]))
        words = tokens.kind != PUNCTUATION
        stems, columns = np.unique(tokens.stem[words], return_inverse=True)
        self.word_ids = vocabulary.find(stems)
        bags = csr_matrix((np.ones(len(columns)), (owners[words], columns)), (len(rows), len(stems)))
        idf = np.where(self.word_ids >= 0, vocabulary.idf[self.word_ids], vocabulary.rare_idf)
        bags.data = (1 + np.log(bags.data)) * idf[bags.indices]
        self.tfidf = normalize(bags)

    def encoded(self, encoder: Encoder) -> F32:
        return unit(encoder.encode(self._text, self._tokens, self._ids, self._spans))


class Pairs(NamedTuple):
    texts: Texts
    a: Any
    b: Any
    same: Any

    def auc(self, *likeness: F32 | F64) -> float:
        cosine = np.asarray(self.texts.tfidf[self.a].multiply(self.texts.tfidf[self.b]).sum(1)).ravel()
        features = np.stack([cosine, *likeness], axis=1)
        model = LogisticRegression(C=100).fit(features, self.same)
        return float(roc_auc_score(self.same, model.decision_function(features)))

    def cosines(self, encoder: Encoder) -> F32:
        rows = self.texts.encoded(encoder)
        return np.einsum("ij,ij->i", rows[self.a], rows[self.b])

    def soft_overlaps(self, words: F32) -> F64:
        """The weighted share of each side's words that the other has, a word counting as its best match squared."""
        bags, ids = self.texts.tfidf, self.texts.word_ids
        rows = np.where(ids[:, None] >= 0, words[ids], 0)
        overlaps = []
        for sides in zip(self.a, self.b, strict=True):
            a, b = (slice(*bags.indptr[side : side + 2]) for side in sides)
            ours, theirs = bags.indices[a], bags.indices[b]
            alike = np.maximum(rows[ours] @ rows[theirs].T, ours[:, None] == theirs) ** 2
            overlaps.append(alike.max(1, initial=0) @ bags.data[a] ** 2 + alike.max(0, initial=0) @ bags.data[b] ** 2)
        return np.array(overlaps)


def of_pairs(rows: list[Record], vocabulary: Vocabulary) -> Pairs:
    a = 2 * np.arange(len(rows))
    texts = Texts([row[side] for row in rows for side in "ab"], vocabulary)
    return Pairs(texts, a, a + 1, np.array([same_story(row["label"]) for row in rows]))


def of_stream(rows: list[Record], vocabulary: Vocabulary) -> Pairs:
    texts = Texts(rows, vocabulary)
    nearest = np.argsort(-np.tril((texts.tfidf @ texts.tfidf.T).toarray(), -1))[_NEIGHBOURS:, :_NEIGHBOURS]
    a, b = nearest.ravel(), np.repeat(np.arange(_NEIGHBOURS, len(rows)), _NEIGHBOURS)
    stories = np.array([row["label"]["story"] for row in rows])
    return Pairs(texts, a, b, stories[a] == stories[b])


class Bench:
    def __init__(self, data: Path, vocabulary: Vocabulary) -> None:
        def labelled(pattern: str) -> list[Record]:
            return [row for path in sorted(LABELS.glob(pattern)) for row in with_texts(data, path)]

        paraphrases = [
            {"a": {"text": row["s1"]}, "b": {"text": row["s2"]}, "label": {"same_story": row["label"]}}
            for row in records(data / "pairs/en-msrp-train.jsonl.gz")
        ]
        self.sets = {
            "zh-sohu-train": of_pairs(records(data / "pairs/zh-sohu-train.jsonl.gz"), vocabulary),
            "flashes": of_stream(labelled("zh-flashes/*"), vocabulary),
            "zh-articles": of_pairs(labelled("zh-articles/pairs-*"), vocabulary),
            "en-ecb-train": of_stream(records(data / "streams/en-ecb-train.jsonl.gz"), vocabulary),
            "en-msrp-train": of_pairs(paraphrases, vocabulary),
        }
        self._reports = Texts([{"text": text} for pair in PROBES["reports"] for text in pair], vocabulary)
        self._probes = [_word_pairs(PROBES[kind], vocabulary) for kind in ("synonyms", "siblings")]

    def of_words(self, words: F32) -> dict[str, float]:
        synonyms, siblings = (np.einsum("ij,ij->i", words[ids[:, 0]], words[ids[:, 1]]) for ids in self._probes)
        short = {name: self.sets[name] for name in ("zh-sohu-train", "flashes", "en-msrp-train")}
        found = {name: pairs.auc(pairs.soft_overlaps(words)) for name, pairs in short.items()}
        return found | {"synonym above sibling": float(np.mean(synonyms[:, None] > siblings))}

    def of_encoder(self, encoder: Encoder) -> dict[str, float]:
        rows = self._reports.encoded(encoder)
        across = rows[::2] @ rows[1::2].T
        cosines = {name: pairs.cosines(encoder) for name, pairs in self.sets.items()}
        found = {name: pairs.auc(cosines[name]) for name, pairs in self.sets.items()}
        found["mean"] = float(np.mean(list(found.values())))
        found["mean alone"] = float(np.mean([roc_auc_score(self.sets[name].same, cosines[name]) for name in cosines]))
        first = float(np.mean(across.argmax(1) == np.arange(len(across))))
        return found | {"zh-en first": first, "zh-en cosine": float(across.diagonal().mean())}


def _word_pairs(listed: str, vocabulary: Vocabulary) -> Any:
    """The ids of the pairs whose words are both one known token."""
    texts = Texts([{"text": word} for pair in listed.split() for word in pair.split("/")], vocabulary)
    ids = np.array([texts.word_ids[bag.indices[0]] if bag.nnz == 1 else -1 for bag in texts.tfidf]).reshape(-1, 2)
    return ids[(ids >= 0).all(1)]


def show(name: str, scores: dict[str, float]) -> None:
    print(f"{name:32}", *(f"{column}={value:.3f}" for column, value in scores.items()), flush=True)


def blend(learned: F32, read: F32, words: list[str], share: float) -> F32:
    """`share` of the learned vectors, turned into the space of the transformer's one language at a time.

    The turn is orthogonal Procrustes, so it keeps likeness within a language and lines the two languages up.
    """
    mixed = np.float32(np.sqrt(1 - share)) * read
    for language in vectors.languages(words):
        common = np.flatnonzero(language)[: vectors.COMMON_WORDS]
        left, _, right = np.linalg.svd(learned[common].T @ read[common], full_matrices=False)
        mixed[language] += np.float32(np.sqrt(share)) * learned[language] @ (left @ right)
    return unit(mixed)


def compare(bench: Bench, passages: vectors.Passages, vocabulary: Vocabulary, learned: F32, read: F32) -> None:
    words = vocabulary.words
    show("TF-IDF alone", {name: pairs.auc() for name, pairs in bench.sets.items()})
    for name, rows in {"word2vec": learned, "both": blend(learned, read, words, 0.25), "distilled": read}.items():
        show(f"{name}, word to word", bench.of_words(vectors.for_words(rows, words)))
        for topics in (1, 5, 10, 20, 40) if name == "distilled" else (20,):
            recipe = Recipe(topics=topics, nonzero=(topics + 1) // 2)
            encoder = fit_psif(passages, vocabulary, vectors.for_articles(rows, words), recipe)
            show(f"{name}, {topics} topics", bench.of_encoder(encoder))


def main(data: Path) -> None:
    corpus = read_corpus(unlabelled_articles(data), Segmenter())
    vocabulary = count_words(corpus, None, WORDS)
    words, passages = vocabulary.words, vectors.Passages(corpus, vocabulary.find(corpus.stems)[corpus.terms])
    learned = vectors.centred(vectors.word2vec(passages, vocabulary, passages.epochs), words)
    read = vectors.centred(vectors.distilled(words, DEFAULT_TRANSFORMER), words)
    compare(Bench(data, vocabulary), passages, vocabulary, learned, read)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
