"""A window of a million articles against one of a hundred thousand, and memory on the way there."""

import gzip
import subprocess
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from benchmarks.corpora import Record, records
from benchmarks.speed.harness import SAMESTORY, WHOLE_WINDOW, Bench, clock, pinned, ratio_row, resident_bytes, row
from benchmarks.speed.synthetic import Newsroom
from samestory import Detector
from samestory.article import Arrival, to_article
from samestory.decision import Outcome
from services import Redis

_TIMED = 40_000  # Articles over which a full window's rate is taken.
_MOST_STATE_BYTES = 3_072
# Of a process's memory at half of a corpus. Allocators and tables that grow in steps leave about this much play.
_LEVEL = 1.1


class Plant(NamedTuple):
    kind: str
    original: Record
    later: Record


class Trial(NamedTuple):
    rate: float
    found: dict[str, int]


def million(bench: Bench) -> None:
    """The embedded store's rate and recall with 1,000,000 articles in the window, against 100,000."""
    _compare_windows(bench, "embedded store", None)


def million_redis(bench: Bench) -> None:
    """The same on Redis, with no append-only file, since the disk's speed does not depend on the window."""
    with Redis(bench.scratch, appendonly="no") as server:
        _compare_windows(bench, "Redis", server.url)


def _compare_windows(bench: Bench, store: str, state: str | None) -> None:
    plants = _plants(bench)
    sizes = [size // 20 if bench.quick else size for size in (100_000, 1_000_000)]
    with pinned():
        small, large = (_trial(bench, size, plants, state) for size in sizes)
    measure = f"a window of {sizes[1]:,} against {sizes[0]:,}, {store}"
    ratio_row(f"{measure}: rate", large.rate / small.rate, 0.7, f"{large.rate:,.0f}/s against {small.rate:,.0f}/s")
    for kind, found in large.found.items():
        planted = sum(plant.kind == kind for plant in plants)
        result = f"**{found}** against {small.found[kind]}, of {planted}"
        row(f"{measure}: planted {kind} found", result, "as often", found >= small.found[kind])


def _trial(bench: Bench, size: int, plants: list[Plant], state: str | None) -> Trial:
    """The originals are spread evenly through the window. A later article is found if it joins its original's story."""
    timed = bench.size(_TIMED)
    made = Newsroom(bench.corpus("zh-flashes")).flashes(size + timed)
    with Detector(state=state, namespace=f"window-{size}", window=WHOLE_WINDOW, max_articles=2 * size) as detector:
        stories = []
        for plant in plants:
            stories.append(next(decided(detector, [plant.original, *islice(made, size // len(plants) - 1)])).story)
        rest = list(made)
        started = clock()
        decided(detector, rest)
        rate = len(rest) / (clock() - started)
        found = dict.fromkeys((plant.kind for plant in plants), 0)
        for plant, story, later in zip(plants, stories, decided(detector, [p.later for p in plants]), strict=True):
            found[plant.kind] += later.story == story
    return Trial(rate, found)


def decided(detector: Detector, articles: Iterable[Any]) -> Iterator[Outcome]:
    """Everything is decided by the time that this returns."""
    return iter(detector.decide([Arrival(to_article(article)) for article in articles]))


def _plants(bench: Bench) -> list[Plant]:
    """Real flashes, one for each story. A rewrite is another outlet's version; a copy has lost two characters."""
    plants: dict[str, Plant] = {}
    for path in sorted((bench.data / "streams").glob("zh-flashes-*")):
        stream = {record["id"]: record for record in records(path)}
        for record in stream.values():
            label, later = record["label"], _undated(record)
            earlier = stream.get(label.get("of"))
            if label["verdict"] == "new" and len(text := later["text"]) > 60:
                copy = later | {"id": f"copy-{record['id']}", "source": "copier", "text": text[:-12] + text[-10:]}
                plants[label["story"]] = Plant("copies", later, copy)
            elif earlier and label["verdict"] == "duplicate" and record["text"][-30:] not in earlier["text"]:
                plants[label["story"]] = Plant("rewrites", _undated(earlier), later)
    rewrites = [plant for plant in plants.values() if plant.kind == "rewrites"]
    copies = [plant for plant in plants.values() if plant.kind == "copies"]
    return [plant for pair in zip(rewrites, copies, strict=False) for plant in pair]


def _undated(record: Record) -> Record:
    return {field: record.get(field, "") for field in ("id", "title", "text", "source")}


def state(bench: Bench) -> None:
    """How much the process grows with each full article in the window."""
    for workload, count in (("Chinese articles", 30_000), ("English articles", 4_600)):
        path, count = bench.workload(workload, bench.size(count))
        articles = records(path)
        with Detector(window=WHOLE_WINDOW) as detector:
            sizes = []
            for start in range(0, count, 100):
                decided(detector, articles[start : start + 100])
                sizes.append(resident_bytes())
        first = len(sizes) // 5
        each = (sizes[-1] - sizes[first]) / (100 * (len(sizes) - 1 - first))
        row(
            f"matching state for each of {count:,} {workload}",
            f"**{each:,.0f} bytes**",
            "3 KB",
            each <= _MOST_STATE_BYTES,
        )


def corpora(bench: Bench) -> None:
    """Each whole corpus through `run`, with a cap that fills the window at a fifth of it."""
    for name in ("zh-flashes", "zh-articles", "en-wire", "en-articles"):
        path = bench.scratch / f"{name}.jsonl"
        with gzip.open(bench.corpus(name)) as lines:
            count = bench.size(sum(1 for _ in lines))
            lines.seek(0)
            path.write_bytes(b"".join(islice(lines, count)))
        command = [*SAMESTORY, "run", str(path), "--max-articles", str(count // 5)]
        sizes, decisions = [], 0
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            for decisions, _ in enumerate(process.stdout or (), 1):
                if decisions % 50 == 0:
                    sizes.append(resident_bytes(process.pid) / 2**20)
        peaks = [max(sizes[: len(sizes) * quarter // 4]) for quarter in (1, 2, 3, 4)]
        row(
            f"{name} to the end",
            f"{decisions:,} decisions on {count:,}; peak MB by each quarter: {', '.join(f'{mb:.0f}' for mb in peaks)}",
            f"one each, and at most {_LEVEL}x the memory at half",
            not process.returncode and decisions == count and peaks[3] <= _LEVEL * peaks[1],
        )
