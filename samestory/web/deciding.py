"""The routes that ask the engine."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query, Response

from samestory.decision import Correction, Decision
from samestory.errors import InputError
from samestory.tracing.results import Alignment, Similar, Trace
from samestory.web import bodies, items, stories
from samestory.web.bodies import ARTICLE, ARTICLE_OR_TEXT, Bodies, Body, documented
from samestory.web.browsing import Limit, Number
from samestory.web.newsroom import Newsroom
from samestory.web.research import Research
from samestory.web.shapes import Upload

_ERRORS_SHOWN = 10
_ARTICLES = documented({"anyOf": [ARTICLE, {"type": "array", "items": ARTICLE}]})
_FILE = documented({"type": "string", "format": "binary"}, "application/octet-stream")
_ONE = documented(ARTICLE_OR_TEXT)
_PAIR = documented({"type": "object", "properties": dict.fromkeys("ab", ARTICLE_OR_TEXT), "required": ["a", "b"]})
_INTO = documented({"type": "object", "properties": {"into": {"type": "string"}}, "required": ["into"]})


def deciding_routes(room: Newsroom, reader: Bodies) -> APIRouter:
    routes, research = APIRouter(), Research(room.detector.settings, room.journal)

    @routes.post("/articles", response_model=Decision | list[Decision], openapi_extra=_ARTICLES)
    def decide_articles(body: Body) -> Response:
        """One article gives one decision, and a list a list. An unusable article gives a `rejected` decision."""
        value = bodies.json(body)
        decisions = b",".join(outcome.json for outcome in room.decide(reader.arrivals(value)))
        return _json(b"[%s]" % decisions if isinstance(value, list) else decisions)

    @routes.post("/files", openapi_extra=_FILE)
    def decide_a_file(body: Body, name: Annotated[str, Query(max_length=255)] = "the file") -> Upload:
        """The body is a file in any format that `samestory run` reads."""
        outcomes = room.decide(reader.file(body, name))
        rejected = [outcome for outcome in outcomes if outcome.verdict == "rejected"]
        counts = Counter("replayed" if outcome.replayed else outcome.verdict for outcome in outcomes)
        return Upload(**counts, errors=[outcome.decision().error or "" for outcome in rejected[:_ERRORS_SHOWN]])

    @routes.post("/stories/{story}/merge", openapi_extra=_INTO)
    def merge_stories(story: str, body: Body) -> Correction:
        """Move this story's articles, and those that would join it later, into the story `{"into": id}`."""
        value = bodies.json(body)
        if not isinstance(value, dict) or not isinstance(into := value.get("into"), str):
            raise InputError('the body must be {"into": "the id of the story that remains"}')
        room.show()
        with room.index.reading() as db:
            ids = [stories.row(db, name)["id"] for name in (story, into)]
        return room.merge(*ids)

    @routes.post("/articles/{sequence}/split")
    def split_an_article_out(sequence: Number) -> Correction:
        """Make this article the first of a story of its own."""
        room.show()
        with room.index.reading() as db:
            items.whole_item(db, sequence)
        return room.split(sequence)

    @routes.post("/compare", response_model=Decision, openapi_extra=_PAIR)
    def compare_two_articles(body: Body) -> Response:
        """Judge `b` as if `a` were all that had been seen. The body is `{"a": article, "b": article}`."""
        return _json(research.compare(*reader.pair(bodies.json(body))).json)

    @routes.post("/align", openapi_extra=_PAIR)
    def align_two_articles(body: Body) -> Alignment:
        """The sentences of both, paired, with their differences marked. The body is as for /compare."""
        return research.align(*reader.pair(bodies.json(body)))

    @routes.post("/trace", openapi_extra=_ONE)
    def trace_an_article(body: Body, any_date: bool = False) -> Trace:
        """Which stored articles its sentences came from. Those published later count only with `any_date`."""
        return research.trace(reader.article(bodies.json(body)), any_date)

    @routes.post("/similar", openapi_extra=_ONE)
    def find_similar_articles(body: Body, top: Limit = 10) -> list[Similar]:
        """The stored articles most like it, best first."""
        return research.similar(reader.article(bodies.json(body)), top)

    return routes


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
