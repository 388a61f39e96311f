"""Batches from inputs that may keep one waiting."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import TypeVar

T = TypeVar("T")

# How long a record waits for company. No person notices it, and a fast pipe fills a batch well within it.
_LINGER = 0.05


def paced(inputs: Sequence[Iterable[T]], size: int) -> Iterator[list[T]]:
    """Read each input in a thread of its own. An empty batch says that all of them have gone idle."""
    queue: Queue[T | BaseException | None] = Queue(4 * size)
    abandoned = threading.Event()
    for items in inputs:
        threading.Thread(target=_pump, args=(items, queue, abandoned), daemon=True).start()
    running, idle = len(inputs), True
    try:
        while running:
            batch: list[T] = []
            deadline = None if idle else time.monotonic() + _LINGER
            with suppress(Empty):
                while running and len(batch) < size:
                    item = queue.get(timeout=deadline and max(0, deadline - time.monotonic()))
                    deadline = deadline or time.monotonic() + _LINGER
                    if isinstance(item, BaseException):
                        raise item
                    if item is None:
                        running -= 1
                    else:
                        batch.append(item)
            idle = not batch
            yield batch
    finally:
        abandoned.set()


def _pump(items: Iterable[T], queue: Queue[T | BaseException | None], abandoned: threading.Event) -> None:
    def put(item: T | BaseException | None) -> bool:
        while not abandoned.is_set():
            with suppress(Full):
                queue.put(item, timeout=1)
                return True
        return False

    try:
        if all(map(put, items)):
            put(None)
    except Exception as error:
        put(error)
