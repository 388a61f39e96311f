"""How far a state has come: its count of articles, its clock, and what it has forgotten."""

import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import orjson

from samestory.settings import Settings

# The clock is the median of so many dates, so ten wrong ones in a row do not move it.
_VOTERS, _FEWEST_VOTERS = 21, 3
_TERM_OF_A_VOTE = 256  # In articles, so that the rare reprints of an undated feed never make up a full vote.
# A clock that few dates set, and that then leaps so far, was set by old reprints. It starts again, and forgets nothing.
_LEAP = 180 * 86_400
_FUTURE = 86_400  # A date may be this far ahead of now through a wrong zone. One further ahead has no vote.
_TICKS = 256  # To a span. An article outlives the span by a tick at most.


class Limits(NamedTuple):
    """Times are in seconds, and the last two are in articles."""

    now: float
    window: float
    kept: float
    most_matched: int
    most_kept: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        window, kept = settings.window.total_seconds(), settings.kept.total_seconds()
        return cls(time.time(), window, kept, settings.max_articles, round(settings.max_articles * kept / window))


@dataclass(slots=True)
class Horizon:
    """Articles from `firsts[i]` on were filed when the clock stood within a tick before `clocks[i]`."""

    clocks: list[float] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Progress:
    count: int = 0
    clock: float = 0  # In seconds since 1970; 0 until there are enough dates.
    floor: int = 0  # The first article that is still matched,
    kept_floor: int = 0  # and the first whose text is still kept.
    dates: list[float] = field(default_factory=list)  # The latest plausible ones,
    voters: list[int] = field(default_factory=list)  # and their articles.
    window: Horizon = field(default_factory=Horizon)
    kept: Horizon = field(default_factory=Horizon)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        if not data:
            return cls()
        fields = orjson.loads(data)
        return cls(**fields | {name: Horizon(**fields[name]) for name in ("window", "kept")})

    def __bytes__(self) -> bytes:
        return orjson.dumps(self)

    def admit(self, date: float | None, limits: Limits) -> int:
        """Count in an article published at this time, and return the floor that it is matched from."""
        if date is not None and date < limits.now + _FUTURE:
            self.dates.append(date)
            self.voters.append(self.count)
            retired = max(len(self.dates) - _VOTERS, bisect_left(self.voters, self.count - _TERM_OF_A_VOTE))
            del self.dates[:retired], self.voters[:retired]
            median = min(limits.now, sorted(self.dates)[(len(self.dates) - 1) // 2])
            if len(self.dates) >= _FEWEST_VOTERS and (median > self.clock or not self.window.clocks):
                if len(self.dates) < _VOTERS and median - self.clock > _LEAP:
                    self.window, self.kept = Horizon(), Horizon()
                self.clock = median
                self.floor = max(self.floor, self._advance(self.window, limits.window))
                self.kept_floor = max(self.kept_floor, self._advance(self.kept, limits.kept))
        self.floor = max(self.floor, self.count - limits.most_matched)
        self.kept_floor = min(self.floor, max(self.kept_floor, self.count - limits.most_kept))
        self.count += 1
        return self.floor

    def _advance(self, horizon: Horizon, span: float) -> int:
        """Return the first article that was filed within `span` of the clock."""
        clocks, firsts = horizon.clocks, horizon.firsts
        if not clocks or self.clock > clocks[-1]:
            # After a gap in the feed, the articles that moved the median belong to the new time too.
            movers = (voter for voter, date in zip(self.voters, self.dates, strict=True) if date >= self.clock)
            first = next(movers) if clocks else self.kept_floor
            refiled = bisect_left(firsts, first)
            clocks[refiled:], firsts[refiled:] = [self.clock + span / _TICKS], [first]
        if clocks[0] <= self.clock - span:
            expired = bisect_right(clocks, self.clock - span)
            del clocks[:expired], firsts[:expired]
        return firsts[0] if firsts else self.count
