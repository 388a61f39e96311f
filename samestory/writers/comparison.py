"""One article judged against another, for people."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samestory.decision import Decision, Facts
from samestory.terminal import inert
from samestory.tracing.results import Alignment
from samestory.writers.alignment import side_by_side
from samestory.writers.table import STYLES

_MEANINGS = {
    "new": "B reports another event than A",
    "update": "B reports A's event, with a fact added or changed",
    "duplicate": "a reader of A learns nothing material from B",
}


def show_comparison(decision: Decision, facts_of_a: Facts | None, alignment: Alignment) -> None:
    console = Console()
    console.print(Text.assemble((decision.verdict, STYLES[decision.verdict]), f": {_MEANINGS[decision.verdict]}"))
    evidence = Table.grid(padding=(0, 2))
    if match := decision.match:
        evidence.add_row("same event", f"{match.score:.0%} (cosine {match.cosine:.2f}, {match.hamming} bits differ)")
    for label, text in [*((c.kind, c.text) for c in decision.changes), *(("because", r) for r in decision.reasons)]:
        evidence.add_row(label, Text(inert(text)))
    console.print(evidence)
    console.print(side_by_side(alignment))
    facts = Table("", box=None, expand=True)
    for side in "AB":
        facts.add_column(side, ratio=1, overflow="fold")
    a, b = _in_words(facts_of_a), _in_words(decision.facts)
    for name in a:
        if a[name] or b[name]:
            facts.add_row(name, Text(inert(a[name])), Text(inert(b[name]), "" if a[name] == b[name] else "yellow"))
    console.print(facts)


def _in_words(facts: Facts | None) -> dict[str, str]:
    facts = facts or Facts()
    return {
        "who": ", ".join(facts.who),
        "what": (facts.what or "") + " (negated)" * facts.negated,
        "when": facts.when or "",
        "where": ", ".join(facts.where),
        "why": facts.why or "",
        "stage": facts.stage or "",
        "figures": ", ".join(figure.text for figure in facts.figures),
    }
