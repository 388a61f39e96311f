"""What leaves in other programs' formats: an Atom feed of stories, and corrections as labels."""

from datetime import UTC, datetime
from sqlite3 import Connection
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

import orjson

from samestory.web import prose
from samestory.web.shapes import Story


def atom(stories: list[Story], page_url: str, own_url: str, query: str) -> bytes:
    """RFC 4287. An entry keeps its id as its story grows, and is `updated` only by news, so no reader repeats it."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", own_url)
    _add(feed, "title", f"samestory: {prose.plain(query)}" if query else "samestory")
    _add(feed, "updated", max((story.latest for story in stories), default=datetime.now(UTC)).isoformat())
    _add(SubElement(feed, "author"), "name", "samestory")
    SubElement(feed, "link", href=page_url)
    for story in stories:
        entry = SubElement(feed, "entry")
        timeline = f"{page_url}#story={quote(story.id, safe='')}"
        _add(entry, "id", f"urn:samestory:story:{quote(story.id, safe='')}")
        _add(entry, "title", story.title)
        _add(entry, "published", story.started.isoformat())
        _add(entry, "updated", story.latest.isoformat())
        SubElement(entry, "link", href=story.url or timeline)
        SubElement(entry, "link", rel="related", href=timeline)
        for name in story.outlet_names:
            _add(SubElement(entry, "author"), "name", name)
        update = story.last_update
        _add(entry, "summary", "\n\n".join([story.lead, *([f"+ {update.title}\n{update.lead}"] if update else [])]))
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def labels(db: Connection) -> bytes:
    """A labelled stream of every story that a person corrected, as it stands now.

    Labels have no verdict: a merge or a split says which articles belong together, not which of them add anything.
    """
    corrected = """SELECT story, article FROM articles JOIN contents USING (sequence)
                   WHERE story IN (SELECT story FROM corrections UNION SELECT target FROM corrections)
                   ORDER BY sequence"""
    return b"".join(
        orjson.dumps(orjson.loads(article) | {"label": {"story": story}, "labelled_by": "corrections"}) + b"\n"
        for story, article in db.execute(corrected)
    )


def _add(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = prose.shown(text)
