"""Describing batches in other processes while this one decides."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import repeat

from samestory.article import Arrival, Article
from samestory.decide.batches import Batch, articles_of
from samestory.features.describing import Described, Describer
from samestory.model import load_model
from samestory.settings import Settings

_describers: list[Describer] = []  # A worker's own.


def described_ahead(
    batches: Iterable[Sequence[Arrival]], describer: Describer, settings: Settings, boilerplate: Set[int]
) -> Iterator[Batch]:
    """The batches in order. One that is not full brings out all that wait, since the next may be long in coming."""
    # A fork shares the loaded model and kernels, but is safe only on Linux and with one thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(settings.workers, context, _start, (settings, describer if forks else None))
    if os.environ.get("TH"):
        from concurrent.futures import ThreadPoolExecutor

        _describers.append(describer)
        pool = ThreadPoolExecutor(int(os.environ["TH"]))
    elif os.environ.get("PR"):
        pool = ProcessPoolExecutor(int(os.environ["PR"]), context, _start, (settings, describer if forks else None))
    waiting: deque[tuple[Sequence[Arrival], Future[Described]]] = deque()
    try:
        for arrivals in batches:
            waiting.append((arrivals, pool.submit(_describe, articles_of(arrivals), frozenset(boilerplate))))
            while len(waiting) > (2 * settings.workers if len(arrivals) >= settings.batch_size else 0):
                yield Batch(waiting[0][0], waiting.popleft()[1].result())
        while waiting:
            yield Batch(waiting[0][0], waiting.popleft()[1].result())
    finally:
        pool.shutdown(cancel_futures=True)


def _start(settings: Settings, describer: Describer | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _describers.append(describer or Describer(load_model(settings.model), settings))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _describe(articles: list[Article], boilerplate: Set[int]) -> Described:
    return _describers[0].describe(articles, repeat(boilerplate))
