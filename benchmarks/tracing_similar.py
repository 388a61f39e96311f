"""`similar` on the event streams, and on the CAIL triplets."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks import tracing_data as sets
from benchmarks.accuracy import fold_models
from benchmarks.corpora import records
from benchmarks.curriculum import curriculum, may_fit, parts_of
from benchmarks.tracing_peers import BM25, Words
from samestory import Archive, Article, Detector, Settings
from samestory.evaluation.baselines import BASELINES
from samestory.evaluation.labelled import read_labelled
from samestory.evaluation.reporting import evaluate
from samestory.features.arrays import unit

STREAMS = ("zh-events", "en-ecb-train", "en-ecb-test", "en-politics")
TOP, _MOST_QUERIES = 10, 400


def questions(data: Path, stream: str, scored: bool = True) -> tuple[list[Article], dict[int, set[int]]]:
    """The articles, and for each query the others of its story. Half of the stories are for tuning."""
    rows = records(data / f"streams/{stream}.jsonl.gz")
    stories = defaultdict(set)
    for place, row in enumerate(rows):
        stories[row["label"]["story"]].add(place)
    asked = [
        (place, members - {place})
        for story, members in stories.items()
        if len(members) > 1 and zlib.crc32(story.encode()) % 2 == scored
        for place in sorted(members)
    ]
    return sets.articles(rows), dict(asked[:: -(-len(asked) // _MOST_QUERIES)])


def marks(ranking: Sequence[int], relevant: set[int]) -> tuple[float, float]:
    """Recall at 10, out of at most 10; and the reciprocal rank of the first hit among those 10."""
    hits = [rank for rank, place in enumerate(ranking[:TOP], 1) if place in relevant]
    return len(hits) / min(TOP, len(relevant)), 1 / hits[0] if hits else 0


def streams(data: Path, detector: Detector) -> None:
    """Each query is answered with a ranker that was not fitted on its story."""
    with TemporaryDirectory() as scratch:
        _streams(data, fold_models(curriculum(detector.engine, data), Path(scratch), 2, [], STREAMS))


def _streams(data: Path, model_without: Callable[[str | None], Path | None]) -> None:
    pooled = defaultdict(list)
    for stream in STREAMS:
        articles, asked = questions(data, stream)
        words = Words()
        documents = [document.words for document in words.sentences(articles, whole=True)]
        by_bm25, _ = BM25(documents, words).best([documents[place] for place in asked], TOP + 1)
        places = {article.id: place for place, article in enumerate(articles)}
        parts, found = parts_of(stream, records(data / f"streams/{stream}.jsonl.gz")), {}
        for part in set(parts):
            with Archive(detector=Detector(model=model_without(part) if may_fit(stream) else None)) as archive:
                archive.add(articles)
                found |= {place: archive.similar(articles[place], TOP) for place in asked if parts[place] == part}
                vectors = unit(archive.collection.reader.read(articles).sheet.vectors)
        ours = [[places[hit.id] for hit in found[place]] for place in asked]
        by_vectors = np.argsort(-vectors[list(asked)] @ vectors.T)[:, : TOP + 1]
        for name, rankings in (("samestory", ours), ("BM25", by_bm25), ("vectors", by_vectors)):
            scored = [marks([i for i in row if i != q], asked[q]) for q, row in zip(asked, rankings, strict=True)]
            pooled[name] += scored
            print(f"{stream}, {len(asked)} queries, {name}: recall, MRR {np.mean(scored, 0).round(3)}")
    for name, scored in pooled.items():
        print(f"together, {len(scored)} queries, {name}: recall, MRR {np.mean(scored, 0).round(3)}")


def triplets(data: Path) -> None:
    labelled = read_labelled(data / "pairs/zh-cail-triplets.jsonl.gz")
    for name, scores in evaluate([labelled], Settings(), baselines=["tfidf"]).results[0].scores.items():
        score = scores["accuracy"]
        print(f"CAIL, {name}: {score.value:.3f} ({score.low:.3f} to {score.high:.3f})")

    texts, places = np.unique([article.text for article in labelled.articles], return_inverse=True)
    places = places.reshape(-1, 3)
    signs = np.array([1 if label["closer"] == "B" else -1 for label in labelled.labels])
    held = CountVectorizer(analyzer="char", ngram_range=(2, 2), binary=True).fit_transform(texts).toarray()
    kernel = np.zeros((len(places),) * 2)
    for rows in (BASELINES[0].rows(texts.tolist()).toarray(), unit(held - held.mean(0))):
        votes = rows[places[:, 0]] * (rows[places[:, 1]] - rows[places[:, 2]])  # Each term's say for B over C.
        for part in (votes, votes.sum(1, keepdims=True)):
            kernel += part @ part.T / (part**2).sum(1).mean()
    right = []
    for i, triplet in enumerate(places):  # All but four are linked through documents, so each is a fold of its own.
        apart = ~np.isin(places, triplet).any(1)
        weights = np.linalg.solve(kernel[apart][:, apart] + 2 * np.eye(apart.sum()), signs[apart])
        right.append(kernel[i, apart] @ weights * signs[i] > 0)
    print(f"CAIL, term weights fitted on the triplets that share no document with the one scored: {np.mean(right):.3f}")
