"""Stored articles, read from the index."""

from collections.abc import Sequence
from sqlite3 import Connection, Row
from typing import Any

import orjson

from samestory.errors import SamestoryError
from samestory.web import prose
from samestory.web.shapes import Item, WholeItem

_COLUMNS = "SELECT articles.*, name, decision, lead"
_TABLES = "FROM articles JOIN contents USING (sequence) CROSS JOIN outlets USING (outlet)"


class NotKeptError(SamestoryError):
    """The story or article never existed, or is older than `keep`."""


def rows(db: Connection, condition: str, values: Sequence[object]) -> list[Row]:
    return db.execute(f"{_COLUMNS} {_TABLES} WHERE {condition}", values).fetchall()


def fields(row: Row) -> dict[str, Any]:
    """Those of an Item."""
    decision = orjson.loads(row["decision"])
    shown = {name: row[name] for name in ("sequence", "story", "verdict", "lead", "time", "dated", "correction")}
    return shown | {
        "id": decision["id"],
        "title": prose.plain(decision.get("title")) or row["lead"][:80] or decision.get("title") or "",
        "outlet": row["name"] or None,
        "url": prose.web_link(decision.get("url")),
        "origin": decision.get("origin"),
        "match": decision.get("match"),
        "reasons": decision.get("reasons", []),
        "changes": decision.get("changes", []),
    }


def whole_item(db: Connection, sequence: int) -> WholeItem:
    row = db.execute(f"{_COLUMNS}, article {_TABLES} WHERE sequence = ?", [sequence]).fetchone()
    if not row:
        raise NotKeptError(f"no article has the number {sequence}; it may be older than what is kept")
    article = orjson.loads(row["article"])
    text = prose.body(prose.plain(article.get("title")), prose.plain(article.get("text")))
    return WholeItem(**fields(row), text=text, article=article, decision=orjson.loads(row["decision"]))


def hit(db: Connection, sequence: int, query: str) -> Item:
    whole = whole_item(db, sequence)
    return Item(**dict(whole) | {"lead": prose.excerpt(whole.text, query)})


def search(db: Connection, query: str, limit: int) -> list[Item]:
    """By BM25."""
    best = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank, rowid DESC LIMIT ?"
    return [hit(db, sequence, query) for (sequence,) in db.execute(best, [prose.match_expression(query), limit])]
