"""RSS, Atom, and OPML lists of them."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from samestory.errors import InputError
from samestory.readers.records import Record

_TAG = re.compile(r"<[^<>]*>")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def read_feed(text: str, name: str) -> Iterator[Record]:
    import feedparser

    # A stream, since feedparser takes a string for a path or a URL. Markup is the cleaner's job, and is never shown.
    data = io.BytesIO(_DECLARATION.sub("", text).encode(errors="replace"))
    parsed = feedparser.parse(data, sanitize_html=False, resolve_relative_uris=False)
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        what = f"broken XML ({parsed.bozo_exception})" if parsed.get("version") else "markup, but not RSS or Atom"
        raise InputError(f"{name}: it is {what}")
    if parsed.bozo and not re.search(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>", text[-4096:]):
        broken = InputError(f"{name}: the feed is cut short after {len(parsed.entries)} entries")
    else:
        broken = None
    entries = parsed.entries[:-1] if broken else parsed.entries
    for number, entry in enumerate(entries, 1):
        yield _record(entry, _title(parsed.feed)), f"{name} item {number}"
    if broken:
        raise broken


def listed_urls(data: bytes, name: str) -> list[str]:
    """The feeds of an OPML file, through all its folders."""
    try:
        outlines = ElementTree.fromstring(data.lstrip()).iter("outline")
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{name}: broken OPML: {error}") from None
    urls = [url.strip() for node in outlines for key, url in node.items() if key.lower() == "xmlurl" and url.strip()]
    if not urls:
        raise InputError(f"{name}: no outline in it has an xmlUrl")
    return urls


def _record(entry: Any, feed_title: str) -> dict[str, object]:
    bodies = [content.value for content in entry.get("content", ())] + [entry.get("summary", "")]
    stored = dict(entry)  # The entry itself warns when asked for a date that it lacks.
    record = {
        "id": entry.get("id"),
        "title": _title(entry),
        "text": max(bodies, key=len),
        "published": stored.get("published") or stored.get("updated"),
        "source": entry.get("source", {}).get("title") or feed_title,  # Aggregators name each entry's outlet.
        "url": entry.get("link"),
        "author": entry.get("author"),
    }
    return {name: value for name, value in record.items() if value or name == "title"}


def _title(node: Any) -> str:
    title: str = node.get("title", "")
    if "html" in node.get("title_detail", {}).get("type", ""):
        title = html.unescape(_TAG.sub("", title))
    return " ".join(title.split())
