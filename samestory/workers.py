"""Describing batches in other processes while this one decides. When it would have to wait, it describes one too."""

import mmap
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import repeat
from typing import NamedTuple

from samestory.article import Arrival, Article
from samestory.decide.batches import Batch, articles_of
from samestory.features.describing import Described, Describer
from samestory.model import load_model
from samestory.settings import Settings

_QUEUED = 3  # Batches for each other process.
_OWN = 4  # How many more may wait, while this process describes for want of anything to decide.
# A pipe holds so little that a worker would stand still until this process had time to read. So a fork leaves its
# result in shared memory, of which only the part that is written costs anything. A larger result takes the pipe.
_TRAY_BYTES = 32 << 20


class _Worker(NamedTuple):
    describer: Describer
    trays: list[mmap.mmap]


_this_worker: list[_Worker] = []


def described_ahead(
    batches: Iterable[Sequence[Arrival]], describer: Describer, settings: Settings, boilerplate: Set[int]
) -> Iterator[Batch]:
    """The batches in order. One that is not full brings out all that wait, since the next may be long in coming."""
    others = settings.workers - 1
    queued, most = _QUEUED * others, _QUEUED * others + _OWN
    # A fork shares the loaded model and kernels, but is safe only on Linux and with one thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    trays = [mmap.mmap(-1, _TRAY_BYTES) for _ in range(most + 1)] if forks else []
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(others, context, _start, (settings, _Worker(describer, trays) if forks else None))
    waiting: deque[tuple[Sequence[Arrival], Future[Described | int]]] = deque()

    def first() -> Batch:
        arrivals, future = waiting.popleft()
        result = future.result()
        return Batch(arrivals, pickle.loads(trays[result]) if isinstance(result, int) else result)

    try:
        for number, arrivals in enumerate(batches):
            if sum(not future.done() for _, future in waiting) < queued:
                future = pool.submit(_describe, articles_of(arrivals), frozenset(boilerplate), number % (most + 1))
            else:
                future = _described_here(describer, articles_of(arrivals), boilerplate)
            waiting.append((arrivals, future))
            is_full = len(arrivals) >= settings.batch_size
            while waiting and (not is_full or len(waiting) > (queued if waiting[0][1].done() else most)):
                yield first()
        while waiting:
            yield first()
    finally:
        pool.shutdown(cancel_futures=True)


def _described_here(describer: Describer, articles: list[Article], boilerplate: Set[int]) -> Future[Described | int]:
    """A failure waits its turn, as a worker's does."""
    future: Future[Described | int] = Future()
    try:
        future.set_result(describer.describe(articles, repeat(boilerplate)))
    except Exception as error:
        future.set_exception(error)
    return future


def _start(settings: Settings, inherited: _Worker | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _this_worker.append(inherited or _Worker(Describer(load_model(settings.model), settings), []))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _describe(articles: list[Article], boilerplate: Set[int], tray: int) -> Described | int:
    """The number of the tray, if the result lies there."""
    describer, trays = _this_worker[0]
    described = describer.describe(articles, repeat(boilerplate))
    if not trays:
        return described
    try:
        trays[tray].seek(0)
        pickle.dump(described, trays[tray], 5)
    except ValueError:  # It does not fit.
        return described
    return tray
