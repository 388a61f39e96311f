"""Articles a second on real news, beside the peers."""

import subprocess
from pathlib import Path

from benchmarks.speed.harness import (
    CORES,
    WORKLOADS,
    Bench,
    contender_command,
    pinned,
    ratio_row,
    row,
    run_command,
)

_LIBRARIES = {"add": "`Detector.add`", "add_many": "`Detector.add_many`", "simhash": "simhash + jieba"}
_LIBRARIES |= {"semhash": "SemHash"}


def run(bench: Bench) -> None:
    """`samestory run`, datasketch and rensa as whole processes on one core."""
    for workload in WORKLOADS:
        path, count = bench.workload(workload)
        peers = {name: contender_command(name, path) for name in ("datasketch", "rensa")}
        timings = bench.race({"samestory": run_command(path), **peers})
        ratio_row(
            f"`run` against datasketch, {count:,} {workload}",
            timings["datasketch"].seconds / timings["samestory"].seconds,
            1 if "flashes" in workload else 2,
            "; ".join(f"{name} {timing.of(count)}" for name, timing in timings.items()),
        )


def libraries(bench: Bench) -> None:
    """The Python calls and the slower peers, on a tenth of each workload and with start-up left out."""
    for workload, (_, usual) in WORKLOADS.items():
        path, count = bench.workload(workload, max(100, bench.size(usual) // 10))
        rounds = 1 if bench.quick else 3
        base = _warm_seconds("datasketch", path, rounds)
        results = [f"datasketch {count / base:,.0f}/s"]
        for name, title in _LIBRARIES.items():
            seconds = _warm_seconds(name, path, rounds)
            results.append(f"{title} {count / seconds:,.0f}/s ({base / seconds:.2f}x)")
        row(f"in a warm process, {count:,} {workload}", "; ".join(results))


def fingerprint(bench: Bench) -> None:
    """SimHash and its bands against rensa, both from raw records and with start-up left out."""
    for workload, (_, usual) in WORKLOADS.items():
        path, count = bench.workload(workload, usual // (10 if bench.quick else 2))
        ours, theirs = (_warm_seconds(name, path, 3) for name in ("bands", "rensa"))
        rates = f"{count / ours:,.0f}/s; rensa {count / theirs:,.0f}/s"
        ratio_row(f"fingerprint and band look-up against rensa, {count:,} {workload}", theirs / ours, 2, rates)


def workers(bench: Bench) -> None:
    """`--workers 2` against one worker, both on two cores."""
    if len(CORES) < 2:
        raise SystemExit("--workers 2 needs two cores")
    for workload in ("Chinese articles", "Chinese flashes"):
        path, count = bench.workload(workload, bench.size(2 * WORKLOADS[workload][1]))
        one, two = bench.race({n: run_command(path, "--workers", n) for n in "12"}, cores=2).values()
        rates = f"{count / two.seconds:,.0f}/s; one worker {count / one.seconds:,.0f}/s"
        ratio_row(f"`--workers 2`, {count:,} {workload}", one.seconds / two.seconds, 1.6, rates)


def start(bench: Bench) -> None:
    """A whole process that decides one article, against a whole process of datasketch on 1,000."""
    for workload in ("Chinese articles", "English articles"):
        one, thousand = (bench.workload(workload, count)[0] for count in (1, 1_000))
        ours, theirs = bench.race(
            {"ours": run_command(one), "peer": contender_command("datasketch", thousand)}
        ).values()
        target = f"under {theirs.seconds:.2f} s (datasketch on 1,000)"
        row(
            f"warm start to first decision, {workload}",
            f"**{ours.seconds:.2f} s**",
            target,
            ours.seconds < theirs.seconds,
        )


def _warm_seconds(name: str, path: Path, rounds: int) -> float:
    with pinned():
        return float(subprocess.check_output(contender_command(name, path, "--rounds", str(rounds))))
