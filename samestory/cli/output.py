"""Where a command's decisions go, and which of them."""

import logging
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import orjson
import typer

from samestory.decision import Outcome
from samestory.errors import SettingsError
from samestory.settings.inputs import OutputSettings
from samestory.writers import open_writer

log = logging.getLogger(__name__)

OutputPath = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here; a name that ends in .csv gives CSV.")
]
_MOST_WARNINGS = 20


class Output:
    """Writes the outcomes that the settings ask for. With `drop_duplicates`, fill `records` in step with them."""

    def __init__(self, file: BinaryIO, settings: OutputSettings, is_csv: bool) -> None:
        self.is_terminal = file.isatty()
        self.records: deque[object] | None = deque() if settings.drop_duplicates else None
        self._only = settings.only or (("new", "update") if settings.drop_duplicates else ())
        self._hidden_rejections = 0
        for_people = self.is_terminal and not settings.drop_duplicates
        kind = settings.format or ("csv" if is_csv else "table" if for_people else "jsonl")
        self._writer = open_writer(kind, file, of_records=settings.drop_duplicates and kind != "table")
        self._writes_records = kind != "table"

    def write(self, outcomes: Sequence[Outcome]) -> None:
        if self._only:
            outcomes = [chosen for outcome in outcomes if (chosen := self._chosen(outcome))]
        self._writer.write(outcomes)

    def _chosen(self, outcome: Outcome) -> Outcome | None:
        record = self.records.popleft() if self.records else None
        if outcome.verdict == "rejected" and (self.records is not None or "rejected" not in self._only):
            self._hidden_rejections += 1
            if self._hidden_rejections <= _MOST_WARNINGS:
                more = " (further rejections are not shown)" * (self._hidden_rejections == _MOST_WARNINGS)
                log.warning("rejected %s%s", orjson.loads(outcome.json)["error"], more)
            return None
        if outcome.replayed or outcome.verdict not in self._only:
            return None
        return outcome._replace(json=orjson.dumps(record)) if record and self._writes_records else outcome


@contextmanager
def open_output(
    path: Path | None, settings: OutputSettings, inputs: Sequence[str | Path], appends: bool = False
) -> Iterator[Output]:
    """It `appends` for a command that, started again, does not write its earlier decisions again."""
    if path and path.suffix.lower() in (".xlsx", ".xls", ".gz"):
        raise SettingsError(f"--output {path}: write a .csv file, which spreadsheets open, or a .jsonl file")
    if path and any(path.resolve().is_relative_to(Path(name).resolve()) for name in inputs):
        raise SettingsError(f"--output {path} is among the inputs, or in one of their folders")
    with path.open("ab" if appends else "wb") if path else nullcontext(sys.stdout.buffer) as file:
        yield Output(file, settings, is_csv=bool(path and path.suffix.lower() == ".csv"))
