"""What a person at a terminal is told while a command works. All of it goes to standard error."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from samestory.decision import Outcome

# Work that ends sooner needs no bar.
_PATIENCE = 1.0


def announce_compiling() -> None:
    """Explain the wait, if Numba finds no cached kernels. Call it before importing the engine."""
    if not sys.stderr.isatty():
        return
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        has_spoken = False

        def on_start(self, _: Any) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                print("Compiling for this machine. It takes some tens of seconds, this once.", file=sys.stderr)

        def on_end(self, _: Any) -> None: ...

    event.register("numba:compile", Announcer())


class Progress:
    """A bar while decisions are made, and a summary after them. Off a terminal it only counts."""

    def __init__(self, total: int | None = None, done: Callable[[], int] = int) -> None:
        self.count = 0
        self._total, self._done = total, done
        self._is_shown = sys.stderr.isatty()
        self._verdicts: Counter[str] = Counter()
        self._started = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    @contextmanager
    def showing(self, outcomes: Sequence[Outcome], on_terminal: bool) -> Iterator[None]:
        """Count `outcomes`. If they are written `on_terminal` meanwhile, the bar makes way for them."""
        if self._bar and on_terminal:
            self._bar.stop()
        yield
        self.count += len(outcomes)
        if not self._is_shown:
            return
        self._verdicts.update("replayed" if outcome.replayed else outcome.verdict for outcome in outcomes)
        if time.monotonic() - self._started > _PATIENCE:
            self._bar = self._bar or _bar(self._total)
            self._bar.update(0, completed=self._done() if self._total else 0, description=self._tally())
            self._bar.start()

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        if self._is_shown and (self.count or not failure) and failure is not BrokenPipeError:
            seconds = time.monotonic() - self._started
            print(f"\n{self.count:,} read in {seconds:.1f} s: {self._tally() or 'nothing to decide'}", file=sys.stderr)

    def _tally(self) -> str:
        order = ("new", "update", "duplicate", "replayed", "rejected")
        return ", ".join(f"{self._verdicts[verdict]:,} {verdict}" for verdict in order if self._verdicts[verdict])


def _bar(total: int | None) -> Any:
    from rich import progress
    from rich.console import Console

    ahead = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    columns = (*(ahead if total else [progress.SpinnerColumn()]), progress.TextColumn("{task.description}"))
    console = Console(stderr=True)
    bar = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4)
    bar.add_task("", total=total)
    return bar
