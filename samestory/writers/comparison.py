"""One article judged against another, for people."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samestory.decision import Decision
from samestory.terminal import inert
from samestory.writers.table import STYLES

_MEANINGS = {
    "new": "B reports another event than A",
    "update": "B reports A's event, with a fact added or changed",
    "duplicate": "a reader of A learns nothing material from B",
}


def show_comparison(decision: Decision) -> None:
    console = Console()
    console.print(Text.assemble((decision.verdict, STYLES[decision.verdict]), f": {_MEANINGS[decision.verdict]}"))
    evidence = Table.grid(padding=(0, 2))
    if match := decision.match:
        evidence.add_row("same event", f"{match.score:.0%} (cosine {match.cosine:.2f}, {match.hamming} bits differ)")
    for label, text in [*((c.kind, c.text) for c in decision.changes), *(("because", r) for r in decision.reasons)]:
        evidence.add_row(label, Text(inert(text)))
    console.print(evidence)
