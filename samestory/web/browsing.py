"""The routes that read the index."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Path, Query, Request, Response

from samestory.article import Article
from samestory.web import exports, items, stories
from samestory.web.filters import LARGEST, LONGEST_QUERY, FeedFilter, StoryFilter, VolumeFilter
from samestory.web.guard import FEED, feed_key
from samestory.web.newsroom import Newsroom
from samestory.web.shapes import Corrections, Item, Outlet, Status, Stories, Timeline, Volume, WholeItem
from samestory.web.volume import volume

Number = Annotated[int, Path(ge=0, le=LARGEST, description="As in the article's decision.")]
Limit = Annotated[int, Query(gt=0, le=500)]
_RELATED = 8


class AtomResponse(Response):
    media_type = "application/atom+xml"


class LinesResponse(Response):
    media_type = "application/x-ndjson"


def browsing_routes(room: Newsroom, token: str | None) -> APIRouter:
    routes, reading = APIRouter(), room.index.reading

    @routes.get("/stories")
    def list_stories(asked: Annotated[StoryFilter, Query()]) -> Stories:
        """Newest first. A story passes `q`, `outlet`, `since` and `until` if one of its articles does."""
        with reading() as db:
            return stories.page(db, asked)

    @routes.get("/stories/{story}")
    def get_story(story: str) -> Timeline:
        """With its copies under their originals. The id of a merged story gives the story that took it in."""
        with reading() as db:
            return stories.timeline(db, story)

    @routes.get("/stories/{story}/related")
    def related_stories(story: str) -> Stories:
        """Other stories in the window that are most like this one: those that one might merge it with."""
        with reading() as db:
            own = stories.row(db, story)
            head = Article.model_validate(items.whole_item(db, own["number"]).article)
        neighbours = room.neighbours(head)
        with reading() as db:
            others = dict.fromkeys(row["story"] for n in neighbours for row in items.rows(db, "sequence = ?", [n]))
            found = [stories.summary(db, other) for other in others if other != own["id"]]
        return Stories(stories=found[:_RELATED], next=None)

    @routes.get("/search")
    def search_articles(q: Annotated[str, Query(max_length=LONGEST_QUERY)], limit: Limit = 20) -> list[Item]:
        """Best match first. `q` is as for /stories."""
        with reading() as db:
            return items.search(db, q, limit)

    @routes.get("/articles/{sequence}")
    def get_article(sequence: Number) -> WholeItem:
        with reading() as db:
            return items.whole_item(db, sequence)

    @routes.get("/volume")
    def count_by_verdict(asked: Annotated[VolumeFilter, Query()]) -> Volume:
        """Articles over time, in at most about 100 bars."""
        with reading() as db:
            return volume(db, asked)

    @routes.get("/outlets")
    def list_outlets(limit: Limit = 200) -> list[Outlet]:
        """Those with the most articles first."""
        with reading() as db:
            busiest = "SELECT name, articles FROM outlets WHERE outlet != '' ORDER BY articles DESC LIMIT ?"
            return [Outlet(**row) for row in db.execute(busiest, [limit])]

    @routes.get("/corrections")
    def list_corrections(after: Annotated[int, Query(ge=0, le=LARGEST)] = 0, limit: Limit = 500) -> Corrections:
        """Oldest first."""
        with reading() as db:
            later = "SELECT version, record FROM corrections WHERE version > ? ORDER BY version LIMIT ?"
            rows = db.execute(later, [after, limit]).fetchall()
        return Corrections(
            corrections=[orjson.loads(record) for _, record in rows], next=rows[-1][0] if rows else after
        )

    @routes.get("/labels.jsonl", response_class=LinesResponse)
    def export_labels() -> Response:
        """The articles of every corrected story, as a labelled stream for `samestory fit --labels`."""
        with reading() as db:
            return LinesResponse(exports.labels(db))

    @routes.get(FEED, response_class=AtomResponse)
    def atom_feed(request: Request, asked: Annotated[FeedFilter, Query()]) -> Response:
        """One entry for each story. In place of the token it takes the `key` that /status gives."""
        with reading() as db:
            found = stories.page(db, asked).stories
        own_url = request.url.remove_query_params("key")
        return AtomResponse(exports.atom(found, str(request.base_url), str(own_url), asked.q))

    @routes.get("/status")
    def get_status() -> Status:
        counts = """SELECT version, (SELECT coalesce(sum(articles), 0) FROM outlets) AS articles,
                    (SELECT count(*) FROM stories) AS stories, (SELECT count(*) FROM corrections) AS corrections
                    FROM progress"""
        with reading() as db:
            return Status(
                **db.execute(counts).fetchone(),
                catching_up=room.catching_up,
                problem=next(iter(room.problems.copy().values()), None),
                notices=room.notices.latest(),
                feed=f"{FEED}?key={feed_key(token)}" if token else FEED,
            )

    return routes
