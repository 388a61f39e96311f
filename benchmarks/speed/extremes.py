"""Inputs that would make a careless index slow: a viral story, a template, and very long articles."""

import tracemalloc
from collections.abc import Sequence
from statistics import median

from benchmarks.corpora import Record, records
from benchmarks.speed.harness import WHOLE_WINDOW, Bench, clock, pinned, ratio_row, row
from benchmarks.speed.scale import decided
from benchmarks.speed.synthetic import Newsroom
from samestory import Detector
from samestory.article import MAX_CHARACTERS

# The cost of a character may grow so much, since a long article outgrows the processor's caches.
_LINEAR = 2


def floods(bench: Bench) -> None:
    """50,000 copies of one story and 50,000 fillings of one template, against as many real flashes."""
    path, count = bench.workload("Chinese flashes", bench.size(50_000))
    usual = records(path)
    story = sorted(usual[:1_000], key=lambda record: len(record["text"]))[500]
    floods = {
        "copies of one story": [story | {"id": f"copy-{n}", "source": f"outlet-{n}"} for n in range(count)],
        "edited copies of one story": [
            story | {"id": f"copy-{n}", "source": f"outlet-{n}", "text": _edited(story["text"], n)}
            for n in range(count)
        ],
        "fillings of one template": list(Newsroom(bench.corpus("zh-flashes")).fillings(count)),
    }
    with pinned():
        _seconds(usual[:500])
        base = _seconds(usual)
        for name, flood in floods.items():
            seconds = _seconds(flood)
            ratio_row(
                f"{count:,} {name}", base / seconds, 0.5, f"{count / seconds:,.0f}/s; usual {count / base:,.0f}/s"
            )


def _edited(text: str, number: int) -> str:
    """Without three characters, chosen by the number."""
    for _ in range(3):
        number, at = divmod(number, len(text))
        text = text[:at] + text[at + 1 :]
    return text


def sizes(bench: Bench) -> None:
    """An article and then an edited copy of it: of the usual size, of ten times that, and at the limit."""
    for workload in ("Chinese articles", "English articles"):
        articles = records(bench.workload(workload, 2_000)[0])
        usual = int(median(len(article["text"]) for article in articles))
        supply = "\n".join(article["text"] for article in articles)
        lengths = (usual, 10 * usual, MAX_CHARACTERS)
        with pinned():
            costs = [_cost(articles[0]["title"], supply[:length]) for length in lengths]
        for length, shorter, (seconds, peak), before in zip(lengths[1:], lengths, costs[1:], costs, strict=False):
            times = length / shorter
            slower, larger = seconds / before[0], peak / before[1]
            row(
                f"{length:,} characters against {shorter:,} ({times:.0f}x), {workload}",
                f"time **{slower:.1f}x** ({seconds * 1e3:,.0f} ms), memory **{larger:.1f}x** ({peak / 2**20:.1f} MB)",
                f"linear: under {_LINEAR * times:.0f}x",
                max(slower, larger) < _LINEAR * times,
            )


def _cost(title: str, text: str) -> tuple[float, int]:
    """Seconds, and the most bytes that Python, NumPy and Numba hold at once."""
    pair = [{"id": "a", "title": title, "text": text}, {"id": "b", "title": title, "text": _edited(text, 10**6)}]
    seconds = median(_seconds(pair) for _ in range(5))
    with Detector() as detector:
        decided(detector, [{"title": "暖场 warming up"}])
        tracemalloc.start()
        decided(detector, pair)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak


def _seconds(articles: Sequence[Record]) -> float:
    with Detector(window=WHOLE_WINDOW) as detector:
        decided(detector, [{"title": "暖场 warming up"}])
        started = clock()
        for start in range(0, len(articles), 1_024):
            decided(detector, articles[start : start + 1_024])
        return clock() - started
