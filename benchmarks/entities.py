"""The public sets of names, and the part of them that the tagger is fitted on."""

import re
from collections.abc import Iterator
from pathlib import Path

from xxhash import xxh3_64_intdigest

from benchmarks.corpora import Record, records, unlabelled_articles
from samestory.article import Article
from samestory.features.facts.tagger import LOCATION, ORGANISATION, PERSON
from samestory.fitting.mining import Example
from samestory.fitting.tagger import fit_tagger

KINDS = {
    **dict.fromkeys(("ORG", "company", "government", "organization"), ORGANISATION),
    **dict.fromkeys(("PER", "name"), PERSON),
    **dict.fromkeys(("LOC", "address"), LOCATION),
    "scene": 0,
}
# The roles of DuEE-fin that a company fills.
_COMPANY = re.compile("公司名称|回购方|中标公司|收购方|被收购方|被投资方|上市公司|破产公司|股票简称")


def fit_default_tagger(data: Path, folder: Path) -> None:
    fit_tagger(labelled_examples(data / "entities"), unlabelled_articles(data), folder)


def is_held_out(document: Record) -> bool:
    """Half of DuEE-fin, which has no test file here."""
    return xxh3_64_intdigest(document["id"].encode()) % 2 == 0


def sentence(record: Record) -> tuple[str, dict[str, int]]:
    """A sentence's text, and the kind of each of its names."""
    if "entities" in record:
        return record["text"], {
            name["text"]: KINDS[name["type"]] for name in record["entities"] if name["type"] in KINDS
        }
    spans: list[tuple[list[str], str]] = []
    for token, tag in zip(record["tokens"], record["tags"], strict=True):
        if tag.startswith("I") and spans:
            spans[-1][0].append(token)
        elif tag != "O":
            spans.append(([token], tag[2:]))
    return _join(record["tokens"]), {_join(tokens): KINDS[kind] for tokens, kind in spans if kind in KINDS}


def _join(tokens: list[str]) -> str:
    return re.sub(r"(?<=[($]) | (?=[,.:;)?!]|'s\b|n't)", "", " ".join(tokens))


def arguments(document: Record) -> list[Record]:
    return [argument for event in document.get("event_list") or () for argument in event["arguments"]]


def companies(document: Record) -> list[str]:
    return [argument["argument"] for argument in arguments(document) if _COMPANY.fullmatch(argument["role"])]


def labelled_examples(folder: Path) -> Iterator[Example]:
    """Sentences go in twos, as a title and its lead. The People's Daily set shares some with MSRA's test."""
    tested = {record["text"] for record in records(folder / "zh-msra-test.jsonl.gz")}
    for name in ("zh-cluener-train", "zh-peoples-daily-dev", "en-conllpp-train"):
        sentences = (pair for pair in map(sentence, records(folder / f"{name}.jsonl.gz")) if pair[0] not in tested)
        for (title, names), (text, more) in zip(sentences, sentences, strict=False):
            yield Example(Article(title=title, text=text), names | more, True)
    for document in records(folder / "zh-duee-fin-dev.jsonl.gz"):
        if not is_held_out(document):
            article = Article(title=document["title"], text=document["text"])
            yield Example(article, dict.fromkeys(companies(document), ORGANISATION), False)
