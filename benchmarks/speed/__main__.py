"""Prints a Markdown table. Use a quiet Linux machine: every figure is wall-clock time."""

import argparse
import compileall
import os
import sys
import tempfile
import time
from importlib import import_module
from multiprocessing import Process
from pathlib import Path

from benchmarks.speed.harness import CPU_TIME, HEADER, SAMESTORY, Bench, row, timed

PARTS = {
    "run": "speed.rates:run",
    "start": "speed.rates:start",
    "fingerprint": "speed.rates:fingerprint",
    "workers": "speed.rates:workers",
    "libraries": "speed.rates:libraries",
    "state": "speed.scale:state",
    "corpora": "speed.scale:corpora",
    "floods": "speed.extremes:floods",
    "sizes": "speed.extremes:sizes",
    "million": "speed.scale:million",
    "services": "services:measure",
    "million-redis": "speed.scale:million_redis",
}
_WALL_CLOCK_ONLY = {"workers", "services", "million-redis"}
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all of: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="has corpus/ and streams/")
    parser.add_argument("--quick", action="store_true", help="a tenth of the size, and one round: start-up weighs more")
    parser.add_argument("--cpu", action="store_true", help="CPU time, to tune on a busy machine; no workers or servers")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not (arguments.data / "corpus").is_dir():
        parser.error(f"{arguments.data} has no corpus folder; give --data")
    if arguments.cpu and (not arguments.parts or _WALL_CLOCK_ONLY.intersection(arguments.parts)):
        parser.error(f"with --cpu, name parts other than {', '.join(sorted(_WALL_CLOCK_ONLY))}")
    os.environ.update(dict.fromkeys(_THREADS + (CPU_TIME,) * arguments.cpu, "1"))
    compileall.compile_dir(Path(__file__).parents[2] / "samestory", quiet=1)  # As pip did for the peers.
    timed([*SAMESTORY, "run", Path(__file__).parents[2] / "examples/news.jsonl"])  # Fills Numba's cache.
    print(HEADER, flush=True)
    failed = [part for part in arguments.parts or PARTS if not _finishes(part, arguments.data, arguments.quick)]
    sys.exit(bool(failed))


def _finishes(part: str, data: Path, quick: bool) -> bool:
    """Each part has a process of its own, so that none inherits another's memory or its failure."""
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        process = Process(target=_measure, args=(part, Bench(data, Path(scratch), quick)))
        process.start()
        process.join()
    if process.exitcode:
        row(part, "it failed; see standard error", passed=False)
    print(f"{part} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return not process.exitcode


def _measure(part: str, bench: Bench) -> None:
    module, function = PARTS[part].split(":")
    getattr(import_module(f"benchmarks.{module}"), function)(bench)


if __name__ == "__main__":
    main()
