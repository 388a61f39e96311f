"""Ctrl-C and SIGTERM, kept from falling between writing a batch and recording that it was written."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Stopping:
    """From its making, either signal ends the command with the shell's usual status."""

    def __init__(self) -> None:
        self._is_held = False
        self._status = 0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)

    @contextmanager
    def held(self) -> Iterator[None]:
        """A first signal waits for the end of this. A second does not, in case the reader has stalled."""
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False
        if self._status:
            sys.exit(self._status)

    def _stop(self, number: int, _: object) -> None:
        waits, self._status = self._is_held and not self._status, 128 + number
        if not waits:
            sys.exit(self._status)
