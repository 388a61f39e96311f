"""CSV, TSV and workbooks, as people save them: any separator, empty rows, a title above the header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import IO

from samestory.article import Rejection
from samestory.errors import InputError
from samestory.readers.fields import Fields, missing_names
from samestory.readers.records import MAX_RECORD_BYTES, Record, undecodable

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30  # rows
# How databases and data frames export an empty cell. Taken for an id, it would make revisions of unrelated rows.
_NULLS = frozenset({"NULL", "null", "None", "NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "\\N", "-"})
_UNDECODED = re.compile("[\udc80-\udcff]")

Row = tuple[Sequence[str] | Rejection, str]


def separator(head: str, fields: Fields) -> tuple[str, int]:
    """The separator under which the best header appears, and how many of an article's fields that header names."""
    lines = head.splitlines()[:_HEADER_WITHIN]
    scores = {
        mark: max((_score([cell.strip('" ') for cell in line[:4096].split(mark)], fields) for line in lines), default=0)
        for mark in _SEPARATORS
    }
    best = max(_SEPARATORS, key=lambda mark: (scores[mark], "".join(lines[:1]).count(mark)))
    return best, scores[best]


def read_delimited(stream: IO[str], mark: str, name: str, encoding: str, fields: Fields) -> Iterator[Record]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    return _records(_delimited_rows(stream, mark, name, encoding), name, fields)


def read_workbook(data: bytes, name: str, fields: Fields) -> Iterator[Record]:
    """Every sheet that has a header; the others are notes."""
    from python_calamine import CalamineError, CalamineWorkbook

    refusals = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in book.sheet_names:
            place = name if len(book.sheet_names) == 1 else f"{name} sheet {sheet}"
            cells = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
            rows = (([*map(_cell_text, row)], f"{place} row {number}") for number, row in enumerate(cells, 1))
            try:
                yield from _records(rows, place, fields)
            except InputError as error:
                refusals.append(error)
    except CalamineError as error:
        raise InputError(f"{name}: it is an archive or an Office file, but no readable workbook: {error}") from None
    if refusals and len(refusals) == len(book.sheet_names):
        raise refusals[0]


def _delimited_rows(stream: IO[str], mark: str, name: str, encoding: str) -> Iterator[Row]:
    pending: list[str] = []  # The lines of the row being read.
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        while line := stream.readline(MAX_RECORD_BYTES + 1):
            pending.append(line)
            yield line
        ended = True

    reader = csv.reader(lines(), delimiter=mark, skipinitialspace=True)
    while True:
        place = f"{name} line {reader.line_num + 1}"
        pending.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            raise InputError(f"{place}: a cell is over {MAX_RECORD_BYTES >> 20} MB; is a quote left open?") from None
        if ended and mark == "\t":  # Much TSV has no quoting, so a quote that never closes was part of the text.
            first = reader.line_num - len(pending) + 1
            for number, line in enumerate(pending, first):
                yield line.rstrip("\r\n").split(mark), f"{name} line {number}"
        elif ended:
            yield Rejection(f"a quote is never closed, so {len(pending)} lines read as one cell"), place
        else:
            yield Rejection(undecodable(encoding)) if any(map(_UNDECODED.search, pending)) else row, place


def _records(rows: Iterable[Row], name: str, fields: Fields) -> Iterator[Record]:
    filled = ((row, place) for row, place in rows if isinstance(row, Rejection) or any(map(str.strip, row)))
    top: list[Row] = []
    scores: list[int] = []
    for row, place in islice(filled, _HEADER_WITHIN):
        top.append((row, place))
        scores.append(0 if isinstance(row, Rejection) else _score(row, fields))
        if scores[-1] > 1:
            break
    if not any(scores):
        widest = max((row for row, _ in top), key=len, default=[])
        cause = widest.cause if isinstance(widest, Rejection) else missing_names(map(str, widest))
        raise InputError(f"{name}: no column is a title or a text: {cause}")
    first = scores.index(max(scores))
    header = [str(cell).strip() for cell in top[first][0]]
    names = _distinct(header)
    ours = {key for keys in fields.plan(names).values() for key in keys}
    for row, place in chain(top[first + 1 :], filled):
        if isinstance(row, Rejection):
            yield row, place
        elif any(map(str.strip, row[len(names) :])):
            yield Rejection(f"it has {len(row)} cells and the header {len(names)}; is a separator unquoted?"), place
        elif (cells := [cell.replace("\0", "").strip() for cell in row]) != header:  # Joined files repeat their header.
            record = {key: cell for key, cell, named in zip(names, cells, header, strict=False) if cell or named}
            yield record | {key: _undone(record[key]) for key in ours if key in record}, place


def _undone(cell: str) -> str:
    """A data frame writes a gap as a word, and then the whole numbers of that column as 12.0."""
    return "" if cell in _NULLS else cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _score(row: Sequence[str], fields: Fields) -> int:
    plan = fields.plan(row)
    return sum(map(bool, plan.values())) if plan["title"] or plan["text"] else 0


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        names[cell if cell and cell not in names else f"{cell or 'column'}_{number}"] = None
    return list(names)


def _cell_text(cell: str | float | bool | date | time | timedelta) -> str:
    """As the same sheet saved as CSV would have it, so that both give the same ids."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
