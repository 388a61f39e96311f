"""The stored articles, decisions and corrections, in order. People browse these; matching never reads them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from samestory.article import Article, to_json
from samestory.compression import compress, decompress
from samestory.store.interface import Page, Store


class Entry(NamedTuple):
    article: dict[str, Any]
    decision: dict[str, Any]


class Chapter(NamedTuple):
    """One commit: some entries, or a correction."""

    version: int
    clock: float  # Stream time in seconds since 1970, or 0 before there were dates.
    entries: list[Entry]
    correction: dict[str, Any] | None
    migrated: bool = False  # It was copied from another state, where its alerts were sent.


def read(store: Store, after: int = 0) -> Iterator[Chapter]:
    return map(chapter_of, store.pages(after))


def entry(store: Store, sequence: int) -> Entry | None:
    """The article with this number, if it is still kept."""
    page = store.page(sequence)
    entries = chapter_of(page).entries if page else []
    return next((found for found in entries if found.decision["sequence"] == sequence), None)


def chapter_of(page: Page) -> Chapter:
    content = orjson.loads(decompress(page.data))
    entries = [Entry(*pair) for pair in content.get("entries", ())]
    return Chapter(page.version, page.clock, entries, content.get("correction"), content.get("migrated", False))


def entries_data(articles: Sequence[Article], decisions: Sequence[bytes]) -> bytes:
    pairs = [
        b"[%b,%b]" % (to_json(article.__dict__ | (article.__pydantic_extra__ or {})), decision)
        for article, decision in zip(articles, decisions, strict=True)
    ]
    return compress(b'{"entries":[%b]}' % b",".join(pairs))


def correction_data(correction: dict[str, Any]) -> bytes:
    return compress(orjson.dumps({"correction": correction}))


def migrated_data(chapter: Chapter) -> bytes:
    entries = list(map(tuple, chapter.entries))
    return compress(orjson.dumps({"entries": entries, "correction": chapter.correction, "migrated": True}))
