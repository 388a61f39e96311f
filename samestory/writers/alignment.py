"""Sentences beside their sources, with the differences marked, for people."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from samestory.features.markup import strip_markup
from samestory.terminal import inert
from samestory.tracing.results import Alignment, Citation, Passage, Sentence, Trace

_MARKS = {"words": "underline yellow", "figure": "bold reverse red", "polarity": "bold reverse magenta"}


def show_trace(trace: Trace) -> None:
    console = Console()
    if trace.error:
        console.print(Text.assemble(("rejected ", "bold red"), inert(trace.error)), end="\n\n")
        return
    console.print(Text(inert(trace.title or ""), "bold"))
    shares = Table.grid(padding=(0, 2))
    shares.add_column(justify="right")
    for place, source in enumerate(trace.sources, 1):
        shares.add_row(f"{source.share:.0%}", Text(f"[{place}] {cite(source)}"))
    shares.add_row(f"{trace.original:.0%}", Text("original", "green"))
    console.print(shares)
    if trace.sources:
        labels = {source.number: f"[{place}]" for place, source in enumerate(trace.sources, 1)}
        console.print(_columns("source", "article", (_row(sentence, labels) for sentence in trace.sentences)))
    console.print()


def side_by_side(alignment: Alignment) -> Table:
    """B in its own order. A sentence of A that B lacks follows the one that it follows in A."""
    taken = {(sentence.source.field, sentence.source.start) for sentence in alignment.b if sentence.source}
    dropped: dict[tuple[str, int] | None, list[tuple[Text, Text]]] = {}
    after = None
    for sentence in alignment.a:
        if (sentence.field, sentence.start) in taken:
            after = sentence.field, sentence.start
        else:
            dropped.setdefault(after, []).append((_marked(sentence), Text("only in A", "dim")))
    rows = dropped.pop(None, [])
    for sentence in alignment.b:
        rows.append(_row(sentence, {}, "only in B"))
        if sentence.source:
            rows += dropped.pop((sentence.source.field, sentence.source.start), [])
    return _columns("A", "B", rows)


def cite(article: Citation) -> str:
    date = article.published.isoformat(" ", "minutes") if article.published else None
    return inert(" · ".join(filter(None, (article.title, article.source, date, f"id {article.id}"))))


def _columns(left: str, right: str, rows: Iterable[tuple[Text, Text]]) -> Table:
    table = Table(box=box.MINIMAL, expand=True, show_lines=True, border_style="dim")
    for header in (left, right):
        table.add_column(header, ratio=1, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _row(sentence: Sentence, labels: dict[int, str], unsourced: str = "original") -> tuple[Text, Text]:
    if sentence.boilerplate:
        return Text("boilerplate", "dim"), _marked(sentence, "dim")
    if not sentence.source:
        return Text(unsourced, "dim"), _marked(sentence, "green")
    now = _marked(sentence)
    for change in sentence.changes:
        was, became = (_plain(side) or "(none)" for side in (change.was, change.now))
        now.append(f"\n{change.kind} changed: {was} -> {became}", "bold red")
    return Text.assemble((labels.get(sentence.source.number, ""), "cyan"), _marked(sentence.source)), now


def _marked(passage: Passage, style: str = "") -> Text:
    content, text, place = strip_markup(passage.text), Text(style=style), 0
    for mark in passage.marks:
        start, end = max(place, mark.start - passage.start), mark.end - passage.start
        text.append(_plain(content[place:start]))
        text.append(_plain(content[start:end]), _MARKS[mark.kind])
        place = max(place, end)
    return text.append(_plain(content[place:]))


def _plain(piece: str) -> str:
    """Inert, but with the spaces at its ends."""
    return inert(f".{piece}.".replace("\0", ""))[1:-1]
