"""What the built-in ranker is fitted on, and how much each part counts."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.corpora import LABELS, Record, records, unlabelled_articles, with_texts
from samestory.article import Article
from samestory.decide.clues.facts import TimeClues
from samestory.decide.clues.sheet import CLUES
from samestory.decide.engine import Engine
from samestory.decide.ranker import Ranker
from samestory.features.describing import Describer
from samestory.features.encoders import load_encoder
from samestory.features.vocabulary import Vocabulary
from samestory.fitting.edits import edit_lessons
from samestory.fitting.lessons import Lessons, pair_lessons, stream_lessons
from samestory.fitting.network import Schedule, train
from samestory.model import Model
from samestory.settings import Settings
from samestory.store.memory import MemoryStore

# Each example counts 1, unless a word of its file's name is here.
WEIGHTS = {"sohu": 0.35, "events": 6, "ecb": 5, "wire": 2, "pairs": 2.2}
EDITS_WEIGHT, VARIANT_WEIGHT = 0.25, 0.3
THRESHOLDS = (0.3, 0.2)  # Logits, a little above even odds: a wrong match and a wrong duplicate are the worse faults.
# One Sohu pair in eight is a match. Counted as they come, they would teach that undated snippets seldom match.
_SOHU_MATCH_WEIGHT = 3
_EDITED_ARTICLES = 6_000
_BACKGROUND = 1_200  # Flashes from weeks away, which are put in the days before a labelled stream.
_OF_TIME = (*TimeClues._fields, "event_day")
_WEEKS_AWAY = timedelta(days=21)


def labelled(data: Path) -> dict[str, list[Record]]:
    """Every labelled file with verdicts or stories, by name."""
    pairs = [
        path for path in (data / "pairs").iterdir() if not {"cail", "pawsx", "msrp", "onestop"} & _words(path.name)
    ]
    shared = {path.name.split(".")[0]: records(path) for path in sorted([*(data / "streams").iterdir(), *pairs])}
    own = sorted(LABELS.glob("*/*.jsonl"))
    return shared | {f"own-{path.parent.name}-{path.stem}": with_texts(data, path) for path in own}


def parts_of(name: str, rows: list[Record]) -> list[str]:
    """The part that each record is fitted or held out with. A stream that is the only one of its kind is halved.

    The halves share no story, nor any topic of ECB+, whose look-alike stories are named for their topic.
    """
    if not _words(name) & {"politics", "events", "ecb"} or not may_fit(name):
        return [name] * len(rows)
    stories = [row["label"]["story"].removesuffix("_ecb").removesuffix("_ecbplus") for row in rows]
    order = {story: place for place, story in enumerate(dict.fromkeys(stories))}
    halves = [2 * order[story] // len(order) if "politics" in name else order[story] % 2 for story in stories]
    return [f"{name}-{half + 1}" for half in halves]


def may_fit(name: str) -> bool:
    return not {"test", "valid", "hard"} & _words(name)


def clue_reader(folder: Path) -> Engine:
    """An engine with a blank ranker, since the folder's own may have been fitted on other clues."""
    vocabulary, settings = Vocabulary.load(folder), Settings.of()
    blank = Ranker(*(np.zeros(shape, np.float32) for shape in [(1, len(CLUES) + 1, 1), (1, 2, 1), (1, 2, 2), 2]))
    model = Model(folder, vocabulary, load_encoder(folder, vocabulary), blank)
    return Engine(model, Describer(model, settings), MemoryStore(), settings)


def curriculum(engine: Engine, data: Path) -> dict[str, Lessons]:
    """By the name of the part that they come from."""
    unlabelled, taught = list(unlabelled_articles(data)), {}
    flashes = [article for article in unlabelled if article.id and ":" in article.id and article.published]
    for name, whole in labelled(data).items():
        parts = parts_of(name, whole)
        for part in dict.fromkeys(parts) if may_fit(name) else ():
            rows = [row for row, its_part in zip(whole, parts, strict=True) if its_part == part]
            lessons = lessons_of(engine, rows)
            if "sohu" in name:
                lessons.weight[lessons.same_event] *= _SOHU_MATCH_WEIGHT
            variants = [variant.weighted(VARIANT_WEIGHT) for variant in _variants(engine, name, rows, lessons, flashes)]
            weight = max([WEIGHTS[word] for word in _words(name) & WEIGHTS.keys()] or [1])
            taught[part] = Lessons.joined([lessons, *variants]).weighted(weight)
    edits = edit_lessons(engine, Random(0).sample(unlabelled, _EDITED_ARTICLES))
    return taught | {
        "edits": edits.weighted(EDITS_WEIGHT),
        "paraphrases": _paraphrases(engine, data).weighted(VARIANT_WEIGHT),
    }


def _paraphrases(engine: Engine, data: Path) -> Lessons:
    """MSRP's pairs come from reports of one event, published within hours. Its rewordings are duplicates."""
    rows, chance = records(data / "pairs" / "en-msrp-train.jsonl.gz"), Random(0)
    noon = datetime(2003, 6, 10, 12)
    pairs = [
        {
            "a": {"text": row["s1"], "published": noon},
            "b": {"text": row["s2"], "published": noon + timedelta(minutes=300 ** chance.random())},
            "label": {"verdict": "duplicate" if row["label"] else "update"},
        }
        for row in rows
    ]
    lessons = lessons_of(engine, pairs)
    lessons.tells_event[:] = False
    # The clues mean the same in either language, and there is no such set in Chinese.
    lessons.clues[::2, [CLUES.index("own_chinese"), CLUES.index("other_chinese")]] = 1
    return Lessons.joined([lessons, lessons.without(*_OF_TIME)]).weighted(0.5)


def fit_ranker(parts: Sequence[Lessons], blind: Sequence[str] = ()) -> Ranker:
    """`blind` names clues that it may not use."""
    lessons = Lessons.joined(parts).without(*blind)
    ranker = train(lessons, Schedule())
    ranker.first[:, [CLUES.index(clue) for clue in blind]] = 0
    return ranker._replace(thresholds=np.array(THRESHOLDS, np.float32))


def article_of(record: Record) -> Article:
    return Article.model_validate({key: value for key, value in record.items() if key != "label"})


def lessons_of(engine: Engine, rows: list[Record]) -> Lessons:
    labels = [row["label"] for row in rows]
    if "a" in rows[0]:
        return pair_lessons(engine, [(article_of(row["a"]), article_of(row["b"])) for row in rows], labels)
    return stream_lessons(engine, list(map(article_of, rows)), labels)


def _variants(
    engine: Engine, name: str, rows: list[Record], lessons: Lessons, flashes: list[Article]
) -> Iterator[Lessons]:
    """The file as other feeds bring it: undated, unsourced, untitled, as headlines, or after days of other news."""
    if rows[0].get("a", rows[0]).get("published"):
        yield lessons.without(*_OF_TIME)
        yield lessons.without("same_outlet").weighted(0.5)
    if "a" in rows[0] or not any(row["title"] for row in rows):
        return
    stories = [{"label": {"story": row["label"]["story"]}} for row in rows]
    headlines = [
        row | story | {"text": "" if row["title"] else row["text"]} for row, story in zip(rows, stories, strict=True)
    ]
    yield lessons_of(engine, headlines).weighted(0.5)
    if "flashes" not in name:
        untitled = lessons_of(engine, [row | {"title": "", "text": f"{row['title']}\n{row['text']}"} for row in rows])
        yield untitled.without(*_OF_TIME)
        return
    start, end = (datetime.fromisoformat(rows[i]["published"]) for i in (0, -1))
    away = [flash for flash in flashes if not start - _WEEKS_AWAY < flash.published < end + _WEEKS_AWAY]
    at = Random(rows[0]["id"]).randrange(len(away) - _BACKGROUND)
    background = away[at : at + _BACKGROUND]
    shift = timedelta(days=(start - background[-1].published).days)
    articles = [flash.model_copy(update={"published": flash.published + shift}) for flash in background]
    labels = [{"story": f"background {i}"} for i in range(len(articles))] + [row["label"] for row in rows]
    lessons = stream_lessons(engine, articles + list(map(article_of, rows)), labels)
    yield lessons.chosen(np.flatnonzero(lessons.article >= len(articles)))


def _words(name: str) -> set[str]:
    return set(name.replace(".", "-").split("-"))
