"""Judging a set of rewritten sentences: half of the originals are archived, and every rewrite looks for its own.

The first sentences of pairs that are labelled 0 are archived as decoys, unless a version of them is asked for.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from samestory.detector import Detector
from samestory.errors import InputError
from samestory.evaluation.labelled import Labelled
from samestory.evaluation.metrics import Tally
from samestory.evaluation.results import Judged, Mistake, Sweep, headline
from samestory.evaluation.rewrites import deal, families
from samestory.kernels import I64
from samestory.settings import Settings
from samestory.tracing import Archive

_NONE = -1
_BLOCK = 256


class _Plan(NamedTuple):
    """All are places among the examples."""

    archived: I64
    asked: I64
    sources: I64  # By query, or _NONE.


def judge(data: Labelled, settings: Settings) -> Judged:
    plan, examples = _plan(data), data.examples
    with Detector(settings) as detector, Archive(detector=detector) as archive:
        archive.add(examples[i].articles[0].model_copy(update={"id": str(i)}) for i in plan.archived)
        traces = archive.trace_many((examples[i].articles[1] for i in plan.asked), any_date=True)
        said = np.array([int(trace.sources[0].id) if trace.sources else _NONE for trace in traces])
    mistakes = [
        Mistake(
            kind="source not found" if found == _NONE else "false source" if source == _NONE else "wrong source",
            place=examples[query].place,
            article=headline(examples[query].articles[1]),
            other=headline(examples[source if found == _NONE else found].articles[0]),
        )
        for query, source, found in zip(plan.asked, plan.sources, said, strict=True)
        if source != found
    ]
    return Judged(_tally(plan.sources, said), plan.asked.tolist(), sorted(mistakes, key=lambda m: m.kind, reverse=True))


def sweep(data: Labelled, rows: Any, settings: Settings) -> Sweep:
    plan = _plan(data)
    originals, tops, scores = rows[2 * plan.archived].T, [], []
    for start in range(0, len(plan.asked), _BLOCK):
        block = rows[2 * plan.asked[start : start + _BLOCK] + 1] @ originals
        block = block.toarray() if issparse(block) else block
        tops += plan.archived[block.argmax(1)].tolist()
        scores += block.max(1).round(6).tolist()
    return lambda threshold: _tally(plan.sources, np.where(np.array(scores) >= threshold, tops, _NONE))


def _plan(data: Labelled) -> _Plan:
    texts = [(a.title + a.text, b.title + b.text) for a, b in (example.articles for example in data.examples)]
    restating = np.flatnonzero([label["restates"] for label in data.labels])
    if not len(restating):
        raise InputError(f"{data.name} has no pair in which the second sentence restates the first")
    asked, hidden = (restating[places] for places in deal([texts[i] for i in restating]))
    family = families(texts)
    decoys = np.setdiff1d(np.unique(family, return_index=True)[1], np.flatnonzero(np.isin(family, family[restating])))
    return _Plan(np.union1d(hidden, decoys), asked, np.where(np.isin(asked, hidden), asked, _NONE))


def _tally(sources: I64, said: I64) -> Tally:
    hits, claims = (said == sources) & (said != _NONE), 1.0 * (sources != _NONE) + (said != _NONE)
    return {"records": np.ones(len(said)), "link_hits": 1.0 * hits, "link_claims": claims}
