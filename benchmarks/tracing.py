"""The figures of docs/tracing.md.

python -m benchmarks.tracing ../shared/data articles|sentences|scale|similar|triplets
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks import tracing_data as sets
from benchmarks import tracing_similar
from benchmarks.tracing_peers import sentence_peers
from benchmarks.tracing_scale import scale
from samestory import Archive, Detector


def f1(answers: Iterable[tuple[bool, bool, bool]]) -> tuple[float, str]:
    """Each is: the query has a source, one was named, and it is the right one. A wrong one is two errors."""
    counts = Counter(answers)
    right, wrong = counts[True, True, True], counts[True, True, False]
    missed, false = counts[True, False, False], counts[False, True, False]
    score = 2 * right / (2 * right + 2 * wrong + missed + false)
    return score, f"F1 {score:.4f} ({right} right, {wrong} wrong, {missed} missed, {false} false, of {counts.total()})"


def article_level(data: Path, detector: Detector) -> None:
    flashes = sets.scored_flashes(data)
    kept, asked = sets.withhold(flashes, 0.25)
    with Archive(detector=detector) as archive:
        archive.add(sets.other_days(data, flashes) + kept)
        print(f"{len(archive):,} flashes in the archive")
        traces = archive.trace_many(question.article for question in asked)
        tops = [trace.sources[0].id if trace.sources else None for trace in traces]
    answers = [(bool(q.source), bool(top), bool(top) and top == q.source) for q, top in zip(asked, tops, strict=True)]
    print("every duplicate:", f1(answers)[1])
    print(
        "without those that repeat an update:", f1(a for a, q in zip(answers, asked, strict=True) if not q.of_update)[1]
    )


def sentence_level(data: Path, detector: Detector) -> None:
    haystack = sets.english(data)
    asked = sets.hide(sets.onestop(data)[1], haystack)
    queries = [question.article for question in asked]

    def answer(question: sets.Question, article: str | None, sentence: str) -> tuple[bool, bool, bool]:
        found, hidden = ("".join(filter(str.isalnum, text)) for text in (sentence, question.original))
        is_right = bool(article) and article == question.source and (found in hidden or hidden in found)
        return bool(question.source), bool(article), is_right

    with Archive(detector=detector) as archive:
        archive.add(haystack)
        size = sum(np.count_nonzero(np.diff(sheet.first_term)) for sheet, _ in archive.collection.index.segments)
        print(f"{size:,} sentences in the archive")
        found = [[s.source for s in trace.sentences if s.source] for trace in archive.trace_many(queries)]
    tops = [max(sources, key=lambda source: source.score, default=None) for sources in found]
    hits = [(top.id, top.text) if top else (None, "") for top in tops]
    print("samestory:", f1(answer(question, *hit) for question, hit in zip(asked, hits, strict=True))[1])
    for name, scored in sentence_peers(haystack, queries).items():
        marked = [(answer(q, hit.article, hit.text), score) for q, (hit, score) in zip(asked, scored, strict=True)]
        best = max(
            f1((has, score >= threshold, is_right and score >= threshold) for (has, _, is_right), score in marked)
            for _, threshold in marked
        )
        print(f"{name}, at its best threshold:", best[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["articles", "sentences", "scale", "similar", "triplets"])
    parser.add_argument("--sentences", type=int, default=5_000_000, help="For the part `scale`.")
    given = parser.parse_args()
    if given.part == "scale":
        scale(given.data, given.sentences)
    elif given.part == "triplets":
        tracing_similar.triplets(given.data)
    else:
        parts = {"articles": article_level, "sentences": sentence_level, "similar": tracing_similar.streams}
        parts[given.part](given.data, Detector())


if __name__ == "__main__":
    main()
