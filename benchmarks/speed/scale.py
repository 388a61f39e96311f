"""A window of a million articles against one of a hundred thousand, and memory on the way there."""

import ctypes
import gc
import gzip
import math
import subprocess
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from redis import Redis as Client

from benchmarks.corpora import Record, records
from benchmarks.speed.harness import SAMESTORY, WHOLE_WINDOW, Bench, clock, pinned, ratio_row, resident_bytes, row
from benchmarks.speed.synthetic import Newsroom
from samestory import Detector
from samestory.article import Arrival, to_article
from samestory.decision import Outcome
from services import Redis

_TURN, _TURNS = 1_024, 30  # A full window's rate is taken over so many turns of so many articles.
_MOST_STATE_BYTES = 3_072
# Of a process's memory at half of a corpus. Allocators and tables that grow in steps leave about this much play.
_LEVEL = 1.1


class Plant(NamedTuple):
    kind: str
    original: Record
    later: Record


class Window:
    """A detector filled with `size` made flashes, through which the plants' originals are spread evenly."""

    def __init__(self, bench: Bench, size: int, plants: list[Plant], state: str | None) -> None:
        self._made = Newsroom(bench.corpus("zh-flashes")).flashes(2 * size)
        self._detector = Detector(state=state, window=WHOLE_WINDOW, max_articles=2 * size)
        self._plants, between = plants, math.ceil(size / len(plants)) - 1
        self._stories = [decided(self._detector, [p.original, *islice(self._made, between)])[0].story for p in plants]

    def seconds_for(self, count: int) -> float:
        articles, started = list(islice(self._made, count)), clock()
        decided(self._detector, articles)
        return clock() - started

    def found(self) -> Counter[str]:
        """The later articles that join their original's story, by kind."""
        outcomes = decided(self._detector, [plant.later for plant in self._plants])
        joined = [outcome.story == story for outcome, story in zip(outcomes, self._stories, strict=True)]
        return Counter(plant.kind for plant in compress(self._plants, joined))


def million(bench: Bench) -> None:
    """The embedded store's rate and recall with 1,000,000 articles in the window, against 100,000."""
    _compare_windows(bench, "embedded store", [None, None])


def million_redis(bench: Bench) -> None:
    """The same on two Redis servers, with no append-only file: the disk's speed does not depend on the window."""
    with Redis(bench.scratch / "a", appendonly="no") as one, Redis(bench.scratch / "b", appendonly="no") as other:
        _compare_windows(bench, "Redis", [one.url, other.url])


def _compare_windows(bench: Bench, store: str, states: list[str | None]) -> None:
    """Both are filled first and then timed in turns, so the machine need be quiet only at the end."""
    plants = _plants(bench)
    sizes = [size // 20 if bench.quick else size for size in (100_000, 1_000_000)]
    windows = [Window(bench, size, plants, state) for size, state in zip(sizes, states, strict=True)]
    few, many = (window.found() for window in windows)
    with pinned():
        turns = [[window.seconds_for(_TURN) for window in windows] for _ in range(bench.size(_TURNS))]
    small, large = (_TURN * len(turns) / sum(seconds) for seconds in zip(*turns, strict=True))
    measure = f"a window of {sizes[1]:,} against {sizes[0]:,}, {store}"
    ratio_row(f"{measure}: rate", large / small, 0.7, f"{large:,.0f}/s against {small:,.0f}/s")
    for kind, planted in Counter(plant.kind for plant in plants).items():
        result = f"**{many[kind]}** against {few[kind]}, of {planted}"
        row(f"{measure}: planted {kind} found", result, "as often", many[kind] >= few[kind] > 0)


def decided(detector: Detector, articles: Iterable[Any]) -> list[Outcome]:
    return detector.decide([Arrival(to_article(article)) for article in articles])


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
    """What the process holds more for each full article in the window: indexes, records, stories and decisions.

    Resident memory misses what reuses freed pages, and allocated memory misses waste. The larger counts.
    """
    for workload, count in (("Chinese articles", 30_000), ("English articles", 4_600)):
        path, count = bench.workload(workload, 3_000 if bench.quick else count)
        with Detector(max_articles=100) as warming:  # Some dictionaries load only when an article needs them.
            decided(warming, records(path))
        resident = _growth(path, _held_bytes) / count
        tracemalloc.start()
        allocated = _growth(path, _allocated_bytes) / count
        tracemalloc.stop()
        each, measure = max(resident, allocated), f"matching state for each of {count:,} {workload}"
        result = f"**{each:,.0f} bytes** (resident {resident:,.0f}, allocated {allocated:,.0f})"
        row(measure, result, "3 KB", 0 < each <= _MOST_STATE_BYTES)
        each, texts = (size / count for size in _redis_bytes(bench, path))
        result = f"**{each:,.0f} bytes**, and {texts:,.0f} of texts"
        row(f"{measure}, on Redis", result, "3 KB", 0 < each <= _MOST_STATE_BYTES)


def _redis_bytes(bench: Bench, path: Path) -> tuple[int, int]:
    """What the server frees when the matching state is deleted, and when the stored texts are."""
    with Redis(bench.scratch / path.stem) as server, Client.from_url(server.url) as client:
        with Detector(state=server.url, window=WHOLE_WINDOW) as detector:
            decided(detector, records(path))
        used = [client.info()["used_memory"]]
        for pattern in ("*:page*", "*"):
            client.delete(*client.keys(pattern))
            used.append(client.info()["used_memory"])
    return used[1] - used[2], used[0] - used[1]


def _growth(path: Path, gauge: Callable[[], int]) -> int:
    with Detector(window=WHOLE_WINDOW) as detector, path.open("rb") as lines:
        before = gauge()
        while batch := list(islice(lines, 256)):
            decided(detector, map(orjson.loads, batch))
        return gauge() - before


def _allocated_bytes() -> int:
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def _held_bytes() -> int:
    """Resident memory, once glibc has given back what is free."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return resident_bytes()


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
