"""Trace a batch of articles: recall candidates, weigh them, link each sentence to one, and mark the differences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samestory.article import Article
from samestory.kernels import F32
from samestory.tracing.collection import Collection, batched, name_of, title_of
from samestory.tracing.context import add_context
from samestory.tracing.evidence import weigh_pairs
from samestory.tracing.index import Candidates
from samestory.tracing.linking import link, pair_off
from samestory.tracing.marking import Side, mark_differences
from samestory.tracing.reader import Page
from samestory.tracing.results import Sentence, Source, SourceSentence, Trace
from samestory.tracing.scorer import load_scorer

_DIGITS = 4


class Weighed(NamedTuple):
    page: Page
    candidates: Candidates
    evidence: F32


def weigh_candidates(collection: Collection, articles: Sequence[Article], any_date: bool = False) -> Weighed:
    page = collection.reader.read(articles)
    limits = collection.limits(page, any_date)
    candidates = collection.index.recall(page.sheet, limits)
    vectors = collection.reader.model.vocabulary.vectors
    evidence = weigh_pairs(page.sheet, candidates, collection.index.weights, vectors)
    add_context(page.sheet, limits.earliest, candidates, evidence)
    return Weighed(page, candidates, evidence)


def trace(collection: Collection, articles: Sequence[Article], any_date: bool, aligning: bool = False) -> list[Trace]:
    page, candidates, evidence = weigh_candidates(collection, articles, any_date)
    scorer = load_scorer()
    chances = scorer.chances(evidence)
    scored = page.sheet, candidates, evidence, chances, scorer.threshold
    links = pair_off(*scored) if aligning else link(*scored, collection.index.weights)

    linked = np.flatnonzero(links.pair >= 0)
    theirs = candidates.theirs[links.pair[linked]]
    owners, first_sentence = candidates.sheet.owners[theirs], candidates.sheet.first_sentence
    numbers = candidates.numbers[owners].tolist()
    sizes = dict(zip(numbers, np.diff(first_sentence)[owners].tolist(), strict=True))
    cited = collection.cite(sizes)
    # The index keeps no offsets, so the few articles that are sources are read again.
    reread: dict[int, tuple[Page, int]] = {}
    for batch in batched(cited, lambda number: cited[number][0]):
        sources = collection.reader.read([cited[number][0] for number in batch])
        if np.diff(sources.sheet.first_sentence).tolist() != [sizes[number] for number in batch]:
            raise collection.outdated()
        reread |= {number: (sources, first) for number, first in zip(batch, sources.sheet.first_sentence, strict=False)}
    found = dict(zip(linked.tolist(), zip(numbers, theirs - first_sentence[owners], strict=True), strict=True))

    traces = []
    for place, article in enumerate(articles):
        sentences, shares = [], defaultdict[int, float](float)
        for sentence in page.sentences(place):
            now, source, changes = Side(page, sentence), None, []
            if sentence in found:
                number, within = found[sentence]
                was = Side(reread[number][0], reread[number][1] + within)
                changes = mark_differences(was, now)
                score = round(float(chances[links.pair[sentence]]), _DIGITS)
                source = SourceSentence(**was.passage(), id=cited[number][1]["id"], number=number, score=score)
                shares[number] += float(links.share[sentence])
            is_boilerplate = bool(links.boilerplate[sentence])
            sentences.append(Sentence(**now.passage(), source=source, changes=changes, boilerplate=is_boilerplate))
        ranked = sorted(shares, key=lambda number: (-shares[number], number))
        traces.append(
            Trace(
                id=name_of(article),
                title=title_of(article),
                sentences=sentences,
                sources=[Source(**cited[number][1], share=round(shares[number], _DIGITS)) for number in ranked],
                original=abs(round(1 - sum(shares.values()), _DIGITS)),
            )
        )
    return traces
