"""Decisions on their way out: JSON Lines, CSV, or a table for people."""

from collections.abc import Sequence
from typing import BinaryIO, Protocol

from samestory.decision import Outcome


class Writer(Protocol):
    def write(self, outcomes: Sequence[Outcome]) -> None:
        """They are flushed when this returns."""


class JsonLines:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, outcomes: Sequence[Outcome]) -> None:
        self._file.write(b"\n".join([*(outcome.json for outcome in outcomes), b""]))
        self._file.flush()


def open_writer(kind: str, file: BinaryIO, of_records: bool = False) -> Writer:
    """With `of_records`, each outcome's JSON is an input record, whose columns are its own."""
    if kind == "table":
        from samestory.writers.table import Table

        return Table(file)
    if kind == "csv":
        from samestory.writers.spreadsheet import Spreadsheet

        return Spreadsheet(file, of_records)
    return JsonLines(file)
