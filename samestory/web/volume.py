"""How many articles got each verdict, over time."""

from datetime import UTC, datetime
from sqlite3 import Connection

from samestory.web.filters import VolumeFilter
from samestory.web.shapes import Bar, Volume

_FEWEST_BARS, _MOST_BARS = 28, 100
_MINUTE, _HOUR, _DAY = 60, 3_600, 86_400
# Each is a multiple of the five minutes that the index tallies by.
_STEPS = (5 * _MINUTE, 15 * _MINUTE, 30 * _MINUTE, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, _DAY, 7 * _DAY, 28 * _DAY)


def volume(db: Connection, asked: VolumeFilter) -> Volume:
    first, last = db.execute("SELECT (SELECT min(time) FROM articles), (SELECT max(time) FROM articles)").fetchone()
    if first is not None:
        last = min(last, int(asked.until.timestamp()) - 1) if asked.until else last
        first = max(first, int(asked.since.timestamp())) if asked.since else first
        first = max(first, last - asked.hours * _HOUR) if asked.hours else first
    if first is None or first > last:
        return Volume(seconds=_STEPS[0], bars=[])
    stored = db.execute("SELECT sum(articles) FROM outlets").fetchone()[0]
    room = min(_MOST_BARS, max(_FEWEST_BARS, stored))  # Bars of one article each would show no shape.
    step = next((step for step in _STEPS if last - first < step * room), 364 * _DAY)
    shift = asked.offset * _MINUTE
    starts = range(first - (first + shift) % step, last + 1, step)
    bars = [Bar(start=datetime.fromtimestamp(start, UTC)) for start in starts]

    condition, values = asked.on_articles()
    table, count = ("articles", "count(*)") if condition else ("tallies", "sum(articles)")
    counts = f"""SELECT (time - ?) / ? AS bar, verdict, {count} FROM {table}
                 WHERE time BETWEEN ? AND ? AND {condition or 1} GROUP BY bar, verdict"""
    for bar, verdict, articles in db.execute(counts, [starts[0], step, starts[0], last, *values]):
        setattr(bars[bar], verdict, articles)
    return Volume(seconds=step, bars=bars)
