"""The archives and queries on which tracing is fitted and scored."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import LABELS, Record, records, with_texts
from samestory.article import Article, to_article
from samestory.evaluation.rewrites import deal, families

# OneStop lists its texts in one order for each pair of levels. Those in the opening part are for fitting.
_FITTED_SHARE = 0.4


class Question(NamedTuple):
    article: Article
    source: str | None  # The id of the archive's article that it came from.
    original: str = ""  # The sentence there.
    of_update: bool = False  # It repeats an update, so the text that it came from is not in the archive.


def articles(rows: Iterable[Record], dated: bool = True) -> list[Article]:
    fields = ("id", "title", "text", "source", *["published"] * dated)
    made = (to_article({field: row.get(field) for field in fields}) for row in rows)
    return [article for article in made if isinstance(article, Article)]


def scored_flashes(data: Path) -> list[Record]:
    return [row for path in sorted(data.glob("streams/zh-flashes-*")) for row in records(path)]


def fitted_flashes(data: Path) -> list[Record]:
    """The project's own labelled streams, but for any that shares a flash with a scored one."""
    scored = {row["id"] for row in scored_flashes(data)}
    streams = [with_texts(data, path) for path in sorted(LABELS.glob("zh-flashes/*.jsonl"))]
    return [row for stream in streams if scored.isdisjoint(row["id"] for row in stream) for row in stream]


def other_days(data: Path, labelled: Sequence[Record]) -> list[Article]:
    days = {row["published"][:10] for row in labelled}
    return articles(row for row in records(data / "corpus/zh-flashes.jsonl.gz") if row["published"][:10] not in days)


def withhold(flashes: Sequence[Record], share: float) -> tuple[list[Article], list[Question]]:
    """The `new` flashes that are kept; and as questions the withheld ones and every duplicate."""
    new = [row for row in flashes if row["label"]["verdict"] == "new"]
    withheld = {row["id"] for row in random.Random(0).sample(new, round(share * len(new)))}
    kept = {row["label"]["story"]: row for row in new if row["id"] not in withheld}
    asked = [row for row in flashes if row["id"] in withheld or row["label"]["verdict"] == "duplicate"]
    labels = {row["id"]: row["label"] for row in flashes}

    def question(article: Article) -> Question:
        label = root = labels[article.id]
        while root["verdict"] == "duplicate":
            root = labels[root["of"]]
        return Question(article, kept.get(label["story"], {}).get("id"), of_update=root["verdict"] == "update")

    return articles(kept.values()), list(map(question, articles(asked)))


def english(data: Path) -> list[Article]:
    """Undated, and with ids that are distinct across the files."""
    paths = [*sorted(data.glob("corpus/en-*")), *sorted(data.glob("streams/en-*"))]
    return articles((row | {"id": f"{p.name}:{row['id']}"} for p in paths for row in records(p)), dated=False)


def onestop(data: Path) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Pairs to fit on and pairs to score. No sentence is in both."""
    rows = records(data / "pairs/en-onestop-sentences.jsonl.gz")
    pairs = [(row["s1"], row["s2"]) for row in rows]
    levels = [[i for i, row in enumerate(rows) if row["levels"] == name] for name in {row["levels"] for row in rows}]
    family = families(pairs)
    early = {family[i] for level in levels for i in level[: round(_FITTED_SHARE * len(level))]}
    random.Random(0).shuffle(order := list(range(len(pairs))))  # So that a family asks with any pair of levels.
    return [pairs[i] for i in order if family[i] in early], [pairs[i] for i in order if family[i] not in early]


def hide(pairs: Sequence[tuple[str, str]], haystack: list[Article]) -> list[Question]:
    """Put half of the originals in `haystack`, each as a paragraph in the middle of an article of its own."""
    game = deal(pairs)
    roomy = [place for place, article in enumerate(haystack) if "\n" in article.text.strip()]
    hosts = dict(zip(game.hidden.tolist(), random.Random(0).sample(roomy, len(game.hidden)), strict=True))
    for pair, place in hosts.items():
        lines = haystack[place].text.split("\n")
        middle = len(lines) // 2
        text = "\n\n".join(["\n".join(lines[:middle]), pairs[pair][0], "\n".join(lines[middle:])])
        haystack[place] = haystack[place].model_copy(update={"text": text})
    return [
        Question(Article(text=pairs[i][1]), *((haystack[hosts[i]].id, pairs[i][0]) if i in hosts else (None,)))
        for i in game.asked.tolist()
    ]
