"""Decisions for people. Columns have fixed widths, so that rows can be shown as they come."""

import io
from collections.abc import Sequence
from typing import Any, BinaryIO

import orjson
from rich.console import Console
from rich.text import Text

from samestory.decision import Outcome
from samestory.terminal import inert

STYLES = {"new": "bold green", "update": "yellow", "duplicate": "dim", "rejected": "bold red", "replayed": "dim"}
_WIDTHS = (9, 8, 14)  # verdict, story, source
_GAP = "  "
_MOST_NOTES = 3


class Table:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._console = Console(file=io.StringIO(), force_terminal=file.isatty(), width=None if file.isatty() else 120)
        self._rows = [self._row(["verdict", "story", "source", "title"], "bold", "bold")]

    def write(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            decision = orjson.loads(outcome.json)
            verdict = "replayed" if outcome.replayed else outcome.verdict
            if verdict == "rejected":  # Shown whole, since the cause comes last.
                error = Text(inert(decision["error"])).wrap(self._console, self._room())
                self._rows += [
                    self._row(["" if i else verdict, "", "", line.plain], STYLES[verdict], "red")
                    for i, line in enumerate(error)
                ]
                continue
            cells = [verdict, (outcome.story or "")[: _WIDTHS[1]], decision.get("source"), decision.get("title")]
            self._rows.append(self._row(cells, STYLES[verdict], "dim" if STYLES[verdict] == "dim" else ""))
            self._rows += [self._row(["", "", "", f"└ {note}"], "", STYLES[verdict]) for note in _notes(decision)]
        if outcomes:
            with self._console.capture() as captured:
                self._console.print(Text("\n").join(self._rows), soft_wrap=True)
            self._rows = []
            self._file.write(captured.get().encode())
            self._file.flush()

    def _room(self) -> int:
        return max(20, self._console.width - sum(_WIDTHS) - len(_GAP) * len(_WIDTHS))

    def _row(self, cells: Sequence[str | None], verdict_style: str, style: str) -> Text:
        texts = [Text(inert((cell or "")[:400]), style if i else verdict_style) for i, cell in enumerate(cells)]
        for text, width in zip(texts, _WIDTHS, strict=False):
            text.truncate(width, overflow="ellipsis", pad=True)
        texts[-1].truncate(self._room(), overflow="ellipsis")
        return Text(_GAP).join(texts)


def _notes(decision: dict[str, Any]) -> list[str]:
    """What an update brings, or why a duplicate is one."""
    if decision["verdict"] == "new" or decision.get("replayed"):
        return []
    said = ("added", decision.get("title"))  # The row above has it.
    changes = [f"{c['kind']}: {c['text']}" for c in decision.get("changes", ()) if (c["kind"], c["text"]) != said]
    reasons = "; ".join(decision.get("reasons", ()))
    return changes[:_MOST_NOTES] or [reasons] * bool(reasons)
