"""Fit samestory/tracing/scorer.json, on data that benchmarks/tracing.py does not score.

python -m benchmarks.tracing_scorer ../shared/data
"""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks import tracing_data as sets
from benchmarks.corpora import LABELS, Record, records, with_texts
from samestory.article import Article
from samestory.detector import Detector
from samestory.kernels import F32, F64
from samestory.tracing import Archive
from samestory.tracing.collection import batched
from samestory.tracing.columns import AGAINST, Column
from samestory.tracing.scorer import FILE
from samestory.tracing.tracer import weigh_candidates

DEPTH, TREES, THRESHOLD = 4, 150, 0.3
_UNSURE = -1
_LATER = datetime(2026, 9, 1, 12)  # Than the corpora, so that the scorer sees old texts being copied.
_SENTENCE = re.compile(r"(?<=[。！？])|(?<=[a-z]{3}[.?]) +(?=[A-Z])|\n\n|\n +")
_OPPOSITES = {" rose": " fell", " fell": " rose", " will": " will not", " not": "", "涨": "跌", "跌": "涨", "已": "未"}
_MOVE = re.compile("|".join(_OPPOSITES))
chance = random.Random(0)


class Part(NamedTuple):
    """A passage of a query. Labels are on articles, so a sentence's source is its likest sentence in `sources`."""

    text: str
    sources: frozenset[str] = frozenset()
    least: float = 0.35  # A sentence that is less like any of theirs gets no label.
    unlabelled: bool = False  # It may have sources that nobody named.


class Query(NamedTuple):
    article: Article
    parts: list[Part]


def whole(article: Article, *sources: str | None, **rest: Any) -> Query:
    return Query(article, [Part(article.text, frozenset(filter(None, sources)), **rest)])


def stitched(parts: Sequence[Part]) -> Iterator[Query]:
    waiting = chance.sample(parts, len(parts))
    while some := [waiting.pop() for _ in range(min(len(waiting), chance.choice([1, 1, 2, 4])))]:
        yield Query(Article(text="\n\n".join(part.text for part in some), published=_LATER), some)


def excerpt(text: str) -> str:
    sentences = [" ".join(part.split()) for part in _SENTENCE.split(text.rpartition("】")[2]) if part.strip()] or [text]
    start = chance.randrange(len(sentences))
    return " ".join(sentences[start : start + chance.choice([1, 1, 2, 3])])


def edited(text: str) -> str:
    """With one figure or polarity changed, or a clause dropped or moved."""
    figures, clauses = list(re.finditer(r"\d+", text)), re.split("(?<=[，,])", text)
    if (move := _MOVE.search(text)) and chance.random() < 0.4:
        return text[: move.start()] + _OPPOSITES[move[0]] + text[move.end() :]
    if figures and chance.random() < 0.7:
        figure = chance.choice(figures)
        return f"{text[: figure.start()]}{int(figure[0]) + chance.randint(2, 9)}{text[figure.end() :]}"
    if len(clauses) > 2:
        clause = clauses.pop(chance.randrange(len(clauses) - 1))
        clauses.insert(chance.randrange(len(clauses)), chance.choice([clause, ""]))
    return "".join(clauses)


def borrowed(haystack: Sequence[Article], count: int) -> Iterator[Query]:
    """Edited copies: excerpts stitched together, and whole short articles."""
    chosen = [article for article in chance.sample(haystack, count) if article.text]
    parts = [Part(edited(excerpt(article.text)), frozenset([article.id or ""]), unlabelled=True) for article in chosen]
    yield from stitched([part for part in parts if len(part.text.encode()) > 60])
    for article in chosen[: count // 3]:
        if len(article.text) < 600:
            yield whole(
                Article(title=article.title, text=edited(article.text), published=_LATER), article.id, unlabelled=True
            )


def in_stream(rows: Sequence[Record]) -> Iterator[Query]:
    stories = defaultdict(list)
    for row, article in zip(rows, sets.articles(rows), strict=True):
        stories[row["label"]["story"]].append(row["id"])
        least = 0.35 if row["label"]["verdict"] == "duplicate" else 0.6
        yield whole(article, *stories[row["label"]["story"]], least=least)


def lessons(data: Path) -> Iterator[tuple[str, list[Article], list[Query]]]:
    """Each is a name, an archive and its queries."""
    flashes = sets.fitted_flashes(data)
    others = sets.other_days(data, flashes + sets.scored_flashes(data))
    yield "flashes in a stream", others + sets.articles(flashes), list(in_stream(flashes))

    kept, asked = sets.withhold(flashes, 0.3)
    parts = [Part(excerpt(article.text), frozenset(filter(None, [source]))) for article, source, *_ in asked]
    early = [article for article in others if article.published and article.published.month == 5]
    yield "flashes stitched", early + kept, [*stitched(parts), *borrowed(early, 900)]
    yield "flashes, the first alone", others + kept, [whole(article, source) for article, source, *_ in asked]
    undated = [whole(article.model_copy(update={"published": None}), source) for article, source, *_ in asked]
    yield "flashes, undated", early + kept, undated
    yield "flashes, few", kept, [whole(article, source) for article, source, *_ in asked]

    chinese = sets.articles(chance.sample(records(data / "corpus/zh-articles.jsonl.gz"), 5_200), dated=False)
    strangers = [whole(article, unlabelled=True) for article in chinese[5_000:]]
    yield "Chinese articles", chinese[:5_000], [*strangers, *borrowed(chinese[:5_000], 600)]

    wire = with_texts(data, min(LABELS.glob("en-wire/stream-*")))
    earlier = [row for row in records(data / "corpus/en-wire.jsonl.gz") if row["published"] < "1987-03-21"]
    yield "wire", sets.articles(earlier + wire), list(in_stream(wire))

    headlines = [Article(id=a.id, text=a.title) for a in chinese + sets.articles(earlier) if re.search(r"\d", a.title)]
    for _ in range(6):  # Small archives, in which a short sentence with another figure can only be a copy.
        some = chance.sample(headlines, 100)
        yield "headlines", some, [whole(Article(text=edited(a.text)), a.id, unlabelled=True) for a in some]

    haystack = chance.sample(sets.english(data), 12_200)
    strangers, haystack = [whole(article, unlabelled=True) for article in haystack[:200]], haystack[200:]
    copies = list(borrowed(haystack, 600))
    paraphrases = [(row["s1"], row["s2"]) for row in records(data / "pairs/en-msrp-train.jsonl.gz") if row["label"]]
    asked = sets.hide(sets.onestop(data)[0] + paraphrases, haystack)
    parts = [Part(article.text, frozenset(filter(None, [source])), least=0.15) for article, source, *_ in asked]
    yield "rewrites", haystack, [*stitched(parts), *strangers, *copies]

    originals = [Article(id=str(n), text=question.original) for n, question in enumerate(asked) if question.source]
    alone = [whole(question.article, question.source and str(n), least=0.15) for n, question in enumerate(asked)]
    yield "rewrites, each an article", originals, alone


def label(archive: Archive, queries: Sequence[Query]) -> tuple[F32, F64]:
    page, candidates, rows = weigh_candidates(archive.collection, [query.article for query in queries])
    cited = archive.collection.cite(candidates.numbers.tolist())
    theirs = [cited[number][1]["id"] for number in candidates.numbers[candidates.sheet.owners[candidates.theirs]]]
    ours, likeness = page.owners[candidates.ours], rows[:, Column.LIKENESS]
    offsets = page.reading.text.offset[page.reading.text.first_char[candidates.ours]]
    by_sentence, by_article = defaultdict(float), defaultdict(float)
    for sentence, query, other, alike in zip(candidates.ours, ours, theirs, likeness, strict=True):
        by_sentence[sentence, other] = max(by_sentence[sentence, other], alike)
        by_article[query, other] = max(by_article[query, other], alike)
    swaps = rows[:, [Column.FIGURES_SWAPPED, Column.NAMES_SWAPPED, Column.TWINS]].any(axis=1)
    swaps |= (rows[:, [Column.STALE, Column.STALE_HEADLINE]] > 1).any(axis=1)
    answers = np.zeros(len(rows))
    for pair, (sentence, query, other, alike) in enumerate(zip(candidates.ours, ours, theirs, likeness, strict=True)):
        parts = queries[query].parts
        part = parts[np.searchsorted(np.cumsum([len(part.text) + 2 for part in parts[:-1]]), offsets[pair], "right")]
        if other in part.sources:
            is_source = alike == by_sentence[sentence, other] and alike >= part.least
            answers[pair] = 1 if is_source else 0 if alike < 0.2 else _UNSURE
        elif by_article[query, other] >= 0.65 and alike >= 0.3 if part.unlabelled else alike >= 0.7 and not swaps[pair]:
            answers[pair] = _UNSURE  # Background is copied from one story into the next.
    return rows[answers != _UNSURE], answers[answers != _UNSURE]


def gather(data: Path, detector: Detector) -> tuple[F32, F64]:
    labelled = []
    for name, haystack, queries in lessons(data):
        with Archive(detector=detector) as archive:
            archive.add(haystack)
            batches = [label(archive, batch) for batch in batched(queries, lambda query: query.article)]
        rows, answers = map(np.concatenate, zip(*batches, strict=True))
        print(f"{name}: {len(answers):,} pairs, {answers.sum():,.0f} of them sources")
        labelled.append((rows, answers))
    rows, answers = map(np.concatenate, zip(*labelled, strict=True))
    # In an archive of a few articles, another filling of a template stands without rivals, like a source.
    swaps = rows[:, [Column.FIGURES_SWAPPED, Column.NAMES_SWAPPED, Column.TWINS]].any(axis=1)
    alone = swaps & (rows[:, Column.MARGIN] > 0) & (np.arange(len(rows)) % 3 == 0)
    lonely = rows[alone]
    lonely[:, Column.MARGIN], lonely[:, Column.RIVALS] = lonely[:, Column.LIKENESS], 0
    lonely[:, Column.ROUTINE :] = 0
    return np.concatenate([rows, lonely]), np.concatenate([answers, answers[alone]])


def fit(rows: F32, answers: F64) -> dict[str, Any]:
    boosted = HistGradientBoostingClassifier(
        max_iter=TREES,
        max_depth=DEPTH,
        l2_regularization=10,
        max_features=0.4,
        monotonic_cst=[-1 if column in AGAINST else 1 for column in Column],
        early_stopping=False,
        random_state=0,
    ).fit(rows, answers)
    inner = 2**DEPTH - 1
    columns, cuts, leaves = np.zeros((TREES, inner), int), np.zeros((TREES, inner)), np.zeros((TREES, inner + 1))
    for tree, (predictor,) in enumerate(boosted._predictors):
        level = [predictor.nodes[0]]
        for place in range(inner):  # An early leaf is repeated down to the full depth.
            node = level[place]
            columns[tree, place], cuts[tree, place] = node["feature_idx"], node["num_threshold"]
            level += [node if node["is_leaf"] else predictor.nodes[node[side]] for side in ("left", "right")]
        leaves[tree] = [node["value"] for node in level[inner:]]
    leaves[0] += boosted._baseline_prediction.item()
    return {"threshold": THRESHOLD, "columns": columns, "cuts": cuts.round(4), "leaves": leaves.round(4)}


def save(scorer: dict[str, Any]) -> None:
    FILE.write_bytes(orjson.dumps(scorer, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    save(fit(*gather(Path(sys.argv[1]), Detector())))
