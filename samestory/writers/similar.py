"""Similar articles, for people."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samestory.terminal import inert
from samestory.tracing.results import Similar
from samestory.writers.alignment import cite


def show_similar(query: str, found: Sequence[Similar]) -> None:
    table = Table("score", "same event", box=None, pad_edge=False)
    table.add_column("article", overflow="fold")
    for hit in found:
        article = Text.assemble(cite(hit), (f"\n└ {inert('; '.join(hit.reasons))}", "dim"))
        table.add_row(f"{hit.score:.2f}", f"{hit.same_event:.0%}", article)
    console = Console()
    console.print(Text(inert(query), "bold"))
    console.print(table if found else "nothing similar")
    console.print()
