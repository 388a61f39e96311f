"""A batch of arrivals together with their descriptions."""

from collections.abc import Sequence

import orjson

from samestory.article import Arrival, Article, Rejection
from samestory.decide.records import Names
from samestory.decision import Decision, Outcome
from samestory.features.describing import Described
from samestory.identity import given_id, made_id

_NO_WORDS = "it has no words, only punctuation, markup or a credit"
OPENING = 400  # Characters that a second opinion is given.


def articles_of(arrivals: Sequence[Arrival]) -> list[Article]:
    return [arrival.article for arrival in arrivals if isinstance(arrival.article, Article)]


def rejected(rejection: Rejection, place: str) -> Outcome:
    error = f"{place}: {rejection.cause}" if place else rejection.cause
    decision = Decision(id=rejection.id, verdict="rejected", error=error.encode(errors="replace").decode())
    return Outcome(orjson.dumps(decision.model_dump()), "rejected", None, False, None)


class Batch:
    """The lists are by arrival. A rejected one has the digest 0, and no entry in `articles` or `places`."""

    def __init__(self, arrivals: Sequence[Arrival], described: Described) -> None:
        """`described` holds the arrivals that are articles."""
        self.arrivals, self.described = arrivals, described
        self.articles: dict[int, Article] = {}
        self.places: dict[int, int] = {}  # In `described`.
        self.rejections: dict[int, Outcome] = {}
        self.digests = [0] * len(arrivals)
        bounds, place = described.profiles.first_word.tolist(), 0
        for i, (article, where, _) in enumerate(arrivals):
            if isinstance(article, Rejection):
                self.rejections[i] = rejected(article, where)
                continue
            if bounds[place] == bounds[place + 1]:
                self.rejections[i] = rejected(Rejection(_NO_WORDS, given_id(article)), where)
            else:
                self.articles[i], self.places[i], self.digests[i] = article, place, described.digests[place]
            place += 1

    def redescribe(self, arrivals: list[int], described: Described) -> None:
        self.places.update({i: place for place, i in enumerate(arrivals, len(self.described.fields))})
        self.described = self.described.followed_by(described)

    def names(self, arrival: int, sequence: int, with_opening: bool) -> Names:
        article, place = self.articles[arrival], self.places[arrival]
        return Names(
            given_id(article) or made_id(self.digests[arrival], sequence),
            article.source,
            self.described.subjects[place],
            self.described.shown.text(place, OPENING) if with_opening else "",
        )

    def outcome(self, arrival: int, before: dict[str, object], after: dict[str, object]) -> Outcome:
        own = self.described.fields[self.places[arrival]]
        json = b"%b,%b,%b" % (orjson.dumps(before)[:-1], own[1:-1], orjson.dumps(after)[1:])
        return Outcome(json, before["verdict"], before["story"], False, self.articles[arrival])  # type: ignore[arg-type]
