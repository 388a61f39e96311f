"""What every part shares: the articles, a timed process on a fixed core, and rows of results."""

import gzip
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import orjson

# Each workload's corpus, and how many of its articles are taken. The English flashes are the wire's short items.
WORKLOADS = {
    "Chinese articles": ("zh-articles", 15_000),
    "English articles": ("en-articles", 4_600),
    "Chinese flashes": ("zh-flashes", 40_000),
    "English flashes": ("en-wire", 9_000),
}
_LONGEST_WIRE_FLASH = 500
# No article of a workload leaves this window, as none leaves a peer's index.
WHOLE_WINDOW = "99999d"
SAMESTORY = (sys.executable, "-m", "samestory")
CORES = sorted(os.sched_getaffinity(0))
HEADER = "| measure | result | target | |\n|---|---|---|---|"
CPU_TIME = "BENCH_CPU_TIME"  # A variable, so that every process of a run keeps the same time.

Command = Sequence[str | Path]


class Bench(NamedTuple):
    data: Path
    scratch: Path
    quick: bool

    def size(self, full: int) -> int:
        return full // 10 if self.quick else full

    def corpus(self, name: str) -> Path:
        return self.data / "corpus" / f"{name}.jsonl.gz"

    def workload(self, name: str, count: int | None = None) -> tuple[Path, int]:
        """A file of the workload's first articles, and their number."""
        corpus, usual = WORKLOADS[name]
        count = count or self.size(usual)
        path = self.scratch / f"{corpus}-{count}.jsonl"
        with gzip.open(self.corpus(corpus)) as lines:
            taken = (line for line in lines if corpus != "en-wire" or _is_flash(line))
            with path.open("wb") as file:
                return path, sum(bool(file.write(line)) for line in islice(taken, count))

    def race(self, commands: Mapping[str, Command], cores: int = 1) -> dict[str, "Timing"]:
        """Medians of three rounds. The commands take turns, so that a slow minute costs them all alike."""
        with pinned(cores):
            rounds = [{name: timed(line) for name, line in commands.items()} for _ in range(1 if self.quick else 3)]
        return {name: Timing(*map(median, zip(*(turn[name] for turn in rounds), strict=True))) for name in commands}


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def of(self, count: int) -> str:
        return f"{count / self.seconds:,.0f}/s, {self.megabytes:,.0f} MB"


def _is_flash(line: bytes) -> bool:
    record = orjson.loads(line)
    return 0 < len(record.get("title", "") + record.get("text", "")) <= _LONGEST_WIRE_FLASH


def run_command(path: Path, *flags: str) -> Command:
    return (*SAMESTORY, "run", path, "--window", WHOLE_WINDOW, *flags)


def contender_command(name: str, path: Path, *flags: str) -> Command:
    return (sys.executable, "-m", "benchmarks.speed.contenders", name, path, *flags)


@contextmanager
def pinned(cores: int = 1) -> Iterator[None]:
    """Hold this process, and those that it starts meanwhile, to so many cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def clock() -> float:
    return time.process_time() if os.environ.get(CPU_TIME) else time.perf_counter()


def timed(command: Command) -> Timing:
    """From start to exit. Linux counts a parent's memory in its child's peak, so call this from a small process."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    seconds = usage.ru_utime + usage.ru_stime if os.environ.get(CPU_TIME) else time.perf_counter() - started
    return Timing(seconds, usage.ru_maxrss / 1024)


def resident_bytes(pid: int | None = None) -> int:
    return int(Path(f"/proc/{pid or 'self'}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def row(measure: str, result: str, target: str = "", passed: bool | None = None) -> None:
    print(f"| {measure} | {result} | {target} | {'' if passed is None else 'pass' if passed else 'MISS'} |", flush=True)


def ratio_row(measure: str, ratio: float, least: float, detail: str) -> None:
    row(measure, f"**{ratio:.2f}x** ({detail})", f"{least:g}x", ratio >= least)
