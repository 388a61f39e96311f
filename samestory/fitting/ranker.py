"""Adapting a model's ranker to a user's own labels."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from xxhash import xxh3_64_intdigest

from samestory.article import Arrival, Article
from samestory.decide.batches import OPENING
from samestory.decide.engine import Engine
from samestory.decide.pairs import describe_pairs
from samestory.decide.ranker import Ranker
from samestory.errors import InputError, ModelError
from samestory.evaluation.labelled import Labelled
from samestory.fitting.edits import edit_lessons
from samestory.fitting.lessons import UNKNOWN, Lessons, pair_lessons, stream_lessons
from samestory.fitting.network import Schedule, logits_of, train
from samestory.kernels import I32

_FOLDS = 3
_EDITED_ARTICLES, _EDITS_SHARE = 1_000, 0.2
# A few labels get a few steps, and every weight is pulled back to where it started, so they cannot undo the rest.
_ADAPTING = Schedule(rate=1e-3, decay=2.0)
_EPOCHS, _STEPS = 30, (40, 2_000)


def adapt_ranker(engine: Engine, files: Sequence[Labelled], folder: Path, transformer: str | None = None) -> None:
    """Write the ranker into `folder`; with a `transformer`, also a cross-encoder for the pairs that it doubts."""
    parts = [_lessons(engine, file) for file in files]
    lessons = Lessons.joined(parts)
    if not len(lessons.rows):
        raise ModelError("the labels teach nothing: no labelled article resembles an earlier one")
    articles = [article for file in files for article in file.articles]
    edits = edit_lessons(engine, Random(0).sample(articles, min(len(articles), _EDITED_ARTICLES)))
    edits = edits.weighted(_EDITS_SHARE * len(lessons.rows) / max(1, len(edits.rows)))

    def adapted(taught: Lessons) -> Ranker:
        steps = int(np.clip(_EPOCHS * len(taught.rows) // _ADAPTING.batch, *_STEPS))
        return train(Lessons.joined([taught, edits]), _ADAPTING._replace(steps=steps), engine.model.ranker)

    adapted(lessons).save(folder)
    if transformer:
        from samestory.fitting.opinion import fit_opinion

        folds = np.concatenate([_folds(file)[part.article] for file, part in zip(files, parts, strict=True)])
        by_row, ranked = np.repeat(folds, lessons.rows), np.empty((len(lessons.clues), 2), np.float32)
        for fold in range(_FOLDS):
            ranker = adapted(lessons.chosen(np.flatnonzero(folds != fold))) if (folds != fold).any() else None
            ranked[by_row == fold] = logits_of(ranker or engine.model.ranker, lessons.clues[by_row == fold])
        duplicate = np.repeat(lessons.duplicate, lessons.rows)
        nothing_new = np.where(lessons.same_event & (duplicate != UNKNOWN), duplicate, np.nan)
        answers = np.stack([lessons.same_event, nothing_new], 1).astype(np.float32)
        texts = [pair for file, part in zip(files, parts, strict=True) for pair in _texts(engine, file, part)]
        fit_opinion(texts, answers, by_row, ranked, folder, transformer)


def _lessons(engine: Engine, file: Labelled) -> Lessons:
    if file.kind == "stream":
        return stream_lessons(engine, file.articles, file.labels)
    if file.kind == "pairs":
        return pair_lessons(engine, [example.articles for example in file.examples], file.labels)
    raise InputError(f"{file.name} holds {file.kind}; the ranker learns from labelled streams and pairs")


def _folds(file: Labelled) -> I32:
    """A story stays in one fold, and so do the pairs that share their earlier article."""
    names = (
        example.label.get("story") or f"{example.articles[0].title} {example.articles[0].text}"
        for example in file.examples
    )
    return np.array([xxh3_64_intdigest(name.encode()) % _FOLDS for name in names], np.int32)


def _texts(engine: Engine, file: Labelled, lessons: Lessons) -> list[tuple[str, str]]:
    earlier, later = (_openings(engine, [example.articles[side] for example in file.examples]) for side in (0, -1))
    rows = zip(lessons.candidate.tolist(), np.repeat(lessons.article, lessons.rows).tolist(), strict=True)
    return [(earlier[candidate], later[article]) for candidate, article in rows]


def _openings(engine: Engine, articles: list[Article]) -> list[str]:
    batches = ([Arrival(article) for article in articles[at : at + 256]] for at in range(0, len(articles), 256))
    texts = (describe_pairs(engine, batch).described.shown for batch in batches)
    return [shown.text(i, OPENING) for shown in texts for i in range(len(shown.first_char) - 1)]
