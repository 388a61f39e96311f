"""CSV that Excel opens with no garbled Chinese and no formula run."""

import codecs
import csv
import io
import logging
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import orjson

from samestory.decision import Outcome

log = logging.getLogger(__name__)

_COLUMNS = (
    *("id", "verdict", "story", "title", "source", "url", "published", "match_id", "match_source", "score"),
    *("reasons", "changes", "who", "what", "story_articles", "story_outlets", "replayed", "error"),
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# Excel spills what is beyond 32,767 UTF-16 units into the next row, where it could open with a formula.
_CELL_BYTES = 2 * 32_765


class Spreadsheet:
    def __init__(self, file: BinaryIO, of_records: bool) -> None:
        self._file, self._of_records = file, of_records
        self._columns: Sequence[str] = () if of_records else _COLUMNS
        self._warned: set[str] = set()
        if not (getattr(file, "mode", "") == "ab" and file.seekable() and file.tell()):  # An earlier run wrote these.
            file.write(codecs.BOM_UTF8)  # Without it, Excel assumes the system's legacy encoding.
            self._write_rows([self._columns] if self._columns else [])

    def write(self, outcomes: Sequence[Outcome]) -> None:
        records = [orjson.loads(outcome.json) for outcome in outcomes]
        if not self._of_records:
            records = [_flattened(decision) for decision in records]
        elif names := list(dict.fromkeys(name for record in records for name in record)):
            if not self._columns:
                self._columns = names
                self._write_rows([names])
            for name in set(names).difference(self._columns):
                self._warn(f"the field {name!r} first comes after the CSV header, and is left out; JSON Lines keeps it")
        self._write_rows([[record.get(name) for name in self._columns] for record in records])

    def _write_rows(self, rows: Sequence[Sequence[object]]) -> None:
        text = io.StringIO()
        # Every cell is quoted, since a spreadsheet may be set to split at semicolons too.
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(self._cell, row) for row in rows)
        self._file.write(text.getvalue().encode())
        self._file.flush()

    def _cell(self, value: object) -> str:
        text = value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()
        text = _CONTROLS.sub("", text)
        if len(units := text.encode("utf-16-le")) > _CELL_BYTES:
            self._warn("cells are cut to the 32,767 characters that a spreadsheet holds; JSON Lines keeps them whole")
            text = units[:_CELL_BYTES].decode("utf-16-le", "ignore") + "…"
        return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)


def _flattened(decision: dict[str, Any]) -> dict[str, Any]:
    match, facts = decision.get("match") or {}, decision.get("facts") or {}
    return decision | {
        "match_id": match.get("id"),
        "match_source": match.get("source"),
        "score": match.get("score"),
        "reasons": "; ".join(decision.get("reasons", ())),
        "changes": "; ".join(f"{change['kind']}: {change['text']}" for change in decision.get("changes", ())),
        "who": "; ".join(facts.get("who", ())),
        "what": facts.get("what"),
    }
