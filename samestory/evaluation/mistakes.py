"""The ways in which a verdict can be wrong."""

from samestory.article import Article
from samestory.decision import Decision
from samestory.evaluation.labelled import Example
from samestory.evaluation.results import Mistake, headline

# The gravest first: lost news, then a repeat alert, then a wrong filing.
KINDS = (
    BURIED := "new story dropped as a duplicate",
    MISSED := "new story filed under another",
    REJECTED := "rejected",
    BURIED_UPDATE := "update dropped as a duplicate",
    REPEATED := "known story called new",
    MISFILED := "matched with another story",
    KEPT := "duplicate kept as an update",
)


def kind_of_mistake(is_new: bool, labelled: str | None, said: str) -> str | None:
    """`labelled` is the label's verdict, if it has one."""
    if said == "rejected":
        return REJECTED
    if is_new:
        return {"duplicate": BURIED, "update": MISSED}.get(said)
    if said == "new":
        return REPEATED
    return {("update", "duplicate"): BURIED_UPDATE, ("duplicate", "update"): KEPT}.get((labelled or "", said))


def mistake(kind: str, example: Example, other: Article | None, decision: Decision) -> Mistake:
    return Mistake(
        kind=kind,
        place=example.place,
        article=headline(example.articles[-1]),
        other=headline(other) if other else None,
        score=decision.match.score if decision.match else None,
        reasons=[decision.error] if decision.error else decision.reasons,
        unsure=bool(example.label.get("unsure")),
    )


def worst_first(mistakes: list[Mistake]) -> list[Mistake]:
    """By kind; then sure labels before doubtful ones; then by how confidently wrong the engine was."""
    return sorted(mistakes, key=lambda m: (KINDS.index(m.kind), m.unsure, (m.score or 0) * (m.kind == REPEATED or -1)))
