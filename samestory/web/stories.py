"""Stories, read from the index: a page of them, or one with its timeline."""

from sqlite3 import Connection, Row
from typing import Any

import orjson

from samestory import outlets
from samestory.web import items, prose
from samestory.web.filters import StoryFilter
from samestory.web.shapes import Copy, Item, Original, Stories, Story, Timeline

MOST_IN_A_TIMELINE = 1_000
_NAMES_SHOWN = 8
_DAY = 86_400
# Above this, walking the stories in order meets a page of an outlet's sooner than listing all its articles would.
_BUSY_OUTLET = 1_000
_HAS = {None: "1", "update": "updates", "reversal": "reversed"}


def page(db: Connection, asked: StoryFilter) -> Stories:
    on_articles, values = asked.on_articles()
    order = "coverage" if asked.order == "outlets" else asked.order
    conditions = [_HAS[asked.has], f"outlets >= {asked.min_outlets:d}"]
    if on_articles and _is_busy_outlet(db, asked):
        conditions.append(f"EXISTS (SELECT 1 FROM articles WHERE story = id AND {on_articles})")
    elif on_articles:
        conditions.append(f"id IN (SELECT story FROM articles WHERE {on_articles})")
    if asked.after:
        conditions.append(f"({order}, number) < (?, ?)")
        values += map(int, asked.after.split("."))
    query = f"SELECT * FROM stories WHERE {' AND '.join(conditions)} ORDER BY {order} DESC, number DESC LIMIT ?"
    rows = db.execute(query, [*values, asked.limit + 1]).fetchall()
    shown = rows[: asked.limit]
    stories = [Story(**_summary(db, story)) for story in shown]
    if asked.q.strip():
        _quote_hits(db, stories, asked.q)
    return Stories(stories=stories, next=f"{shown[-1][order]}.{shown[-1]['number']}" if rows != shown else None)


def summary(db: Connection, story: str) -> Story:
    return Story(**_summary(db, row(db, story)))


def timeline(db: Connection, story: str) -> Timeline:
    own = row(db, story)
    chosen = "sequence IN (SELECT sequence FROM articles WHERE story = ? ORDER BY verdict = 'duplicate', time LIMIT ?)"
    members = items.rows(db, f"{chosen} ORDER BY sequence", [own["id"], MOST_IN_A_TIMELINE])
    return Timeline(
        **_summary(db, own),
        facts=orjson.loads(members[0]["decision"]).get("facts"),
        first=_first(members),
        timeline=_folded(members),
        omitted=own["articles"] - len(members),
    )


def row(db: Connection, story: str) -> Row:
    """A merged story's id leads to the story that took it in, so that links in old alerts still work."""
    current, version = story, 0
    while not (found := db.execute("SELECT * FROM stories WHERE id = ?", [current]).fetchone()):
        merges = "SELECT target, max(version) FROM corrections WHERE story = ? AND kind = 'merge' AND version > ?"
        current, version = db.execute(merges, [current, version]).fetchone()
        if not current:
            raise items.NotKeptError(f"no story has the id {story!r}; it may be older than what is kept")
    return found  # type: ignore[no-any-return]


def _summary(db: Connection, story: Row) -> dict[str, Any]:
    head = items.fields(items.rows(db, "sequence = ?", [story["number"]])[0])
    names = """SELECT name FROM articles CROSS JOIN outlets USING (outlet) WHERE story = ? AND outlet != ''
               GROUP BY outlet ORDER BY max(dated) DESC, min(time), min(sequence) LIMIT ?"""
    last = """sequence = (SELECT sequence FROM articles WHERE story = ? AND verdict = 'update' AND sequence != ?
                          ORDER BY +time DESC, sequence DESC)"""
    updates = items.rows(db, last, [story["id"], story["number"]]) if story["updates"] else []
    return {
        **story,
        **{name: head[name] for name in ("title", "lead", "url")},
        "outlet_names": [name for (name,) in db.execute(names, [story["id"], _NAMES_SHOWN])],
        "last_update": Item(**items.fields(updates[0])) if updates else None,
    }


def _first(members: list[Row]) -> int | None:
    dated = sorted((member for member in members if member["dated"]), key=lambda member: member["time"])
    # A bare date reads as midnight, which would beat every outlet that gives the hour.
    is_bare = len(dated) > 1 and "T00:00:00" in (orjson.loads(dated[0]["decision"]).get("published") or "")
    return None if not dated or (is_bare and dated[1]["time"] < dated[0]["time"] + _DAY) else dated[0]["sequence"]


def _folded(members: list[Row]) -> list[Original]:
    """A duplicate goes under the article that it repeats. If a split or expiry took that away, it stands alone."""
    originals: list[Original] = []
    known: dict[tuple[str, str | None], tuple[int, Original]] = {}
    for member in members:
        fields = items.fields(member)
        match = fields["match"] or {}
        against, original = known.get((match.get("id", ""), match.get("source")), (None, None))
        if original and member["verdict"] == "duplicate":
            original.copies.append(Copy(**fields, against=against))
        else:
            originals.append(original := Original(**fields, against=against, copies=[]))
        known[fields["id"], orjson.loads(member["decision"]).get("source")] = member["sequence"], original
    for original in originals:
        original.copies.sort(key=lambda copy: copy.time)
    return sorted(originals, key=lambda original: original.time)


def _is_busy_outlet(db: Connection, asked: StoryFilter) -> bool:
    if not asked.outlet or asked.q.strip() or asked.since or asked.until:
        return False
    busy = "SELECT 1 FROM outlets WHERE outlet = ? AND articles > ?"
    return bool(db.execute(busy, [outlets.outlet(asked.outlet, None), _BUSY_OUTLET]).fetchone())


def _quote_hits(db: Connection, stories: list[Story], query: str) -> None:
    """Show why each story was found: the words may be deep in one of its later articles."""
    by_id = {story.id: story for story in stories}
    # The bound spares a common word's older hits, which on the first pages are nearly all of them.
    firsts = """WITH shown AS (SELECT story, sequence FROM articles WHERE story IN (SELECT value FROM json_each(?)))
                SELECT story, min(sequence) FROM shown WHERE +sequence IN (
                    SELECT rowid FROM words WHERE words MATCH ? AND rowid >= (SELECT min(sequence) FROM shown)
                ) GROUP BY story"""
    for story, sequence in db.execute(firsts, [orjson.dumps(list(by_id)).decode(), prose.match_expression(query)]):
        by_id[story].lead = items.hit(db, sequence, query).lead
