"""Score the facts on labelled data that nothing was fitted on: python -m benchmarks.facts DATA."""

import argparse
import re
import time
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import rjieba

import samestory
from benchmarks.corpora import Record, records
from benchmarks.entities import arguments, companies, is_held_out, sentence
from samestory.article import Article
from samestory.features.batch import NAME, NO_DAY, PLACE, SUBJECT, TIME, FactTable, Text, Tokens
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.facts import FactFinder, report
from samestory.features.facts.lexicon import listed_words
from samestory.features.facts.tagger import LOCATION
from samestory.features.segmenting import Segmenter
from samestory.kernels import I32

# Names are sought in a headline and a lead, so longer sentences, and texts of several, are not scored.
_LONGEST_CHINESE, _LONGEST_ENGLISH = 64, 50
_SUMS = re.compile("金额|净亏损|股份数量|股票/股份数量|价格|比例")
_BATCH = 256


class Reader:
    def __init__(self, folder: Path) -> None:
        self._segmenter, self.finder = Segmenter(), FactFinder(folder)

    def prepare(self, articles: list[Article]) -> tuple[Text, Tokens, I32]:
        text, _ = clean(articles)
        epoch = date(1970, 1, 1).toordinal()
        days = [article.published.toordinal() - epoch if article.published else NO_DAY for article in articles]
        return text, self._segmenter.tokens(text), np.array(days, np.int32)

    def read(self, articles: list[Article]) -> list[dict[str, Any]]:
        """Each article's facts, with its mentions by role and all its figures."""
        text, tokens, days = self.prepare(articles)
        table, shown = self.finder.find(text, tokens, days), to_string(text.shown)
        return [facts | _spans(shown, table, number) for number, facts in enumerate(report(text, table))]


def _spans(shown: str, table: FactTable, article: int) -> dict[str, Any]:
    mentions, figures = table.mentions, table.figures
    own = range(*mentions.first_mention[article : article + 2])
    return {
        "mentions": {(mentions.role[i], shown[mentions.start[i] : mentions.end[i]]) for i in own},
        "numbers": [
            shown[figures.start[i] : figures.end[i]] for i in range(*figures.first_figure[article : article + 2])
        ],
    }


def _share(label: str, hits: Iterable[bool]) -> None:
    marks = list(hits)
    print(f"  {label:58} {np.mean(marks):.3f} of {len(marks)}")


def _f1(label: str, found: list[set[Any]], gold: list[set[Any]]) -> None:
    right = sum(len(a & b) for a, b in zip(found, gold, strict=True))
    precision, recall = right / sum(map(len, found)), right / sum(map(len, gold))
    print(f"  {label:58} P {precision:.3f}  R {recall:.3f}  F1 {2 * precision * recall / (precision + recall):.3f}")


def _baseline_names(text: str) -> set[str]:
    """jieba's proper nouns, or runs of capitalised words."""
    if text.isascii():
        runs = (
            list(run)
            for capital, run in groupby(re.findall(r"\w[\w.-]*\w|\S", text), lambda word: word[0].isupper())
            if capital
        )
        return {name for run in runs if (name := " ".join(word for word in run if word.lower() not in _stop_words()))}
    return {word for word, tag in rjieba.tag(text) if tag[:2] in ("nr", "ns", "nt") and len(word) > 1}


@cache
def _stop_words() -> set[str]:
    return listed_words("stop")


def score_names(reader: Reader, path: Path) -> None:
    rows = [
        row
        for row in records(path)
        if len(row.get("tokens", "")) <= _LONGEST_ENGLISH and len(row.get("text", "")) <= _LONGEST_CHINESE
    ]
    texts, names = zip(*map(sentence, rows), strict=True)
    read = reader.read([Article(title=text) for text in texts])
    found = [{(role == PLACE, name) for role, name in facts["mentions"] if role in (NAME, PLACE)} for facts in read]
    print(f"{path.name}: {len(texts)} sentences")
    gold = [set(kinds) for kinds in names]
    _f1("names, exact", [{name for _, name in pairs} for pairs in found], gold)
    _f1("and place or not", found, [{(kind == LOCATION, name) for name, kind in kinds.items()} for kinds in names])
    _f1("baseline names, exact", list(map(_baseline_names, texts)), gold)


def score_finance(reader: Reader, path: Path) -> None:
    documents = list(filter(is_held_out, records(path)))
    read = reader.read([Article(title=document["title"], text=document["text"]) for document in documents])
    subjects, sums = [], []
    for document, facts in zip(documents, read, strict=True):
        subject = next((name for role, name in facts["mentions"] if role == SUBJECT), "")
        if opening := [name for name in companies(document) if document["title"].startswith(name)]:
            subjects.append((subject in opening, rjieba.cut(document["title"])[0] in opening))
        for argument in arguments(document):
            if _SUMS.search(argument["role"]) and re.fullmatch(
                r"[\d.,]+[万亿]*(%|股|[美港]?元)?", argument["argument"]
            ):
                sums.append(
                    any(number.replace(" ", "").startswith(argument["argument"]) for number in facts["numbers"])
                )
    print(f"{path.name}: {len(documents)} documents")
    _share("subject is exactly the company that opens the title", (ours for ours, _ in subjects))
    _share("baseline: jieba's first word is", (theirs for _, theirs in subjects))
    _share("sums, counts of shares and ratios read with their scale", sums)


def _gold_elements(document: Record) -> Iterator[tuple[str, str]]:
    for event in document["sentences"][0]["events"]:
        yield from ((element["role"], element["text"]) for element in event["elements"] if element["text"])


def score_emergencies(reader: Reader, path: Path) -> None:
    """Only the body is labelled, so its first sentence stands in for a headline."""
    documents = [document for document in records(path) if document["sentences"]]
    read = reader.read([Article(text=document["sentences"][0]["text"]) for document in documents])
    print(f"{path.name}: {len(documents)} first sentences")
    for label, element, answers in (
        ("what holds a trigger", "Denoter", lambda facts: [facts["what"]]),
        ("a place overlaps a location", "Location", lambda facts: facts["where"]),
        ("when overlaps a time", "Time", lambda facts: [name for role, name in facts["mentions"] if role == TIME]),
    ):
        golds = [[text for kind, text in _gold_elements(document) if kind == element] for document in documents]
        pairs = [(list(filter(None, answers(facts))), gold) for facts, gold in zip(read, golds, strict=True) if gold]
        _share(label, (any(a in b or b in a for a in found for b in gold) for found, gold in pairs))


def _words(phrases: Iterable[str | None]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(filter(None, phrases)).lower())) - _stop_words()


def score_five_ws(reader: Reader, path: Path) -> None:
    documents = records(path)
    read = reader.read([Article(title=row["title"], text=row["text"], published=row["published"]) for row in documents])
    print(f"{path.name}: {len(documents)} articles; the answer shares a content word with a labelled one")
    for question in ("who", "what", "when", "where", "why"):
        pairs = []
        for document, facts in zip(documents, read, strict=True):
            answer = facts[question][:1] if question in ("who", "where") else [facts[question]]
            if question == "when":
                answer = [name for role, name in facts["mentions"] if role == TIME]
            if gold := _words(phrase.get("text") for phrase in document["gold"].get(question, ())):
                pairs.append((_words(answer), gold))
        _share(question, (bool(answer & gold) for answer, gold in pairs))
        _share(f"{question}, where one is given", (bool(answer & gold) for answer, gold in pairs if answer))


def measure_speed(reader: Reader, path: Path) -> None:
    articles = [Article(**row) for row in records(path)[::7] if row["text"]][: 8 * _BATCH]
    batches = [reader.prepare(articles[first : first + _BATCH]) for first in range(0, len(articles), _BATCH)]
    seconds = []
    for _ in range(5):
        start = time.process_time()
        for batch in batches:
            report(batch[0], reader.finder.find(*batch))
        seconds.append(time.process_time() - start)
    tokens = sum(len(batch[1].start) for batch in batches) // len(articles)
    print(f"{path.name}: {min(seconds) / len(articles) * 1e6:.0f} µs of CPU for an article of {tokens} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=Path(samestory.__file__).parent / "default_model")
    options = parser.parse_args()
    reader, folder = Reader(options.model), options.data / "entities"
    score_names(reader, folder / "zh-msra-test.jsonl.gz")
    score_names(reader, folder / "en-conllpp-test.jsonl.gz")
    score_finance(reader, folder / "zh-duee-fin-dev.jsonl.gz")
    score_emergencies(reader, folder / "zh-cec.jsonl.gz")
    score_five_ws(reader, folder / "en-5w1h.jsonl.gz")
    for path in sorted((options.data / "corpus").iterdir()):
        measure_speed(reader, path)


if __name__ == "__main__":
    main()
