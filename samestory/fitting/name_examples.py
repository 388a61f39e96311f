"""Articles with their names: public labelled sets, and news whose own wording gives a company away."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64_intdigest

from samestory.article import Article
from samestory.features.facts.tagger import LOCATION, ORGANISATION, PERSON

Record = dict[str, Any]
UNSURE = 0  # The kind of a phrase that may or may not be a name.

KINDS = {
    **dict.fromkeys(("ORG", "company", "government", "organization"), ORGANISATION),
    **dict.fromkeys(("PER", "name"), PERSON),
    **dict.fromkeys(("LOC", "address"), LOCATION),
    "scene": UNSURE,
}
# The roles of DuEE-fin that a company fills.
COMPANY_ROLES = re.compile("公司名称|回购方|中标公司|收购方|被收购方|被投资方|上市公司|破产公司|股票简称")
_HELD_OUT = 4  # One document in this many.

_NAME = r"(\*?[A-Za-z\u4e00-\u9fff]{2,7})"
_CHINESE_COMPANY = re.compile(
    rf"(?:^|[，。】、；]|\d日){_NAME}(?:[(（](?:S[HZ] ?)?\d{{5,6}}[.,，)）]|(?:发布)?公告[，称]|在互动平台|在港交所公告)"
)
_ENGLISH_COMPANY = re.compile(r"^<?((?:[A-Z][\w.'&-]*,? ){1,5}(?:Inc|Corp|Co|Ltd|Plc|PLC|AG|NV|SA))>? (?:said|<)")


class Example(NamedTuple):
    article: Article
    names: dict[str, int]  # Their kinds.
    complete: bool  # No other words are names.


def read_records(path: Path) -> Iterator[Record]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        yield from map(orjson.loads, lines)


def is_held_out(document: Record) -> bool:
    """Of the sets that have no test file, the part that nothing is fitted on."""
    return xxh3_64_intdigest(document["id"].encode()) % _HELD_OUT == 0


def chinese_sentence(record: Record) -> tuple[str, dict[str, int]]:
    names = record["entities"]
    return record["text"], {name["text"]: KINDS[name["type"]] for name in names if name["type"] in KINDS}


def english_sentence(record: Record) -> tuple[str, dict[str, int]]:
    spans: list[tuple[list[str], str]] = []
    for token, tag in zip(record["tokens"], record["tags"], strict=True):
        if tag.startswith("I") and spans:
            spans[-1][0].append(token)
        elif tag != "O":
            spans.append(([token], tag[2:]))
    return _join(record["tokens"]), {_join(tokens): KINDS[kind] for tokens, kind in spans if kind in KINDS}


def _join(tokens: list[str]) -> str:
    return re.sub(r"(?<=[($]) | (?=[,.:;)?!]|'s\b|n't)", "", " ".join(tokens))


def companies_of(document: Record) -> set[str]:
    events = document.get("event_list") or ()
    return {
        argument["argument"]
        for event in events
        for argument in event["arguments"]
        if COMPANY_ROLES.fullmatch(argument["role"])
    }


def labelled_examples(folder: Path) -> Iterator[Example]:
    """Sentences go in twos, as a title and its lead."""
    tested = {record["text"] for record in read_records(folder / "zh-msra-test.jsonl.gz")}
    for name, read in (
        ("zh-cluener-train", chinese_sentence),
        ("zh-peoples-daily-dev", chinese_sentence),
        ("en-conllpp-train", english_sentence),
    ):
        sentences = (pair for pair in map(read, read_records(folder / f"{name}.jsonl.gz")) if pair[0] not in tested)
        for (title, names), (text, more) in zip(sentences, sentences, strict=False):
            yield Example(Article(title=title, text=text), names | more, True)
    for document in read_records(folder / "zh-duee-fin-dev.jsonl.gz"):
        if not is_held_out(document):
            names = dict.fromkeys(companies_of(document), ORGANISATION)
            yield Example(Article(title=document["title"], text=document["text"]), names, False)


def mine_companies(articles: Iterable[Article]) -> set[str]:
    """Names that stand before a ticker or a filing's stock phrase, and seldom mean anything else."""
    found: Counter[str] = Counter()
    for article in articles:
        found.update(set(_CHINESE_COMPANY.findall(article.text[:300])))
    return {
        name
        for name in found
        if len(name) > 2
        and not re.search("公司|公告|发布|晚间|以及|此前|其中|的|股东|旗下|日前|今日|根据", name)
        and not any(name[cut:] in found or name[:-cut] in found for cut in range(1, len(name) - 2))
    }


def english_company(article: Article) -> dict[str, int]:
    """The company that opens a wire story, and the start of its name in the headline."""
    found = _ENGLISH_COMPANY.match(" ".join(article.text[:120].split()))
    if not found:
        return {}
    words = found[1].split()
    return {" ".join(words[:count]): ORGANISATION for count in range(1, len(words) + 1)}
