"""What judging one labelled file gives, and the report that is made of it."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from samestory.article import Article
from samestory.evaluation.metrics import Tally

Sweep = Callable[[float], Tally]  # A baseline's tally at a threshold of likeness.
_OPENING = 120


class Mistake(BaseModel):
    kind: str
    place: str
    article: str = Field(description="Its title, or its opening words.")
    other: str | None = Field(None, description="The article that it was, or should have been, matched with.")
    score: float | None = Field(None, description="The engine's probability that it and its match report one event.")
    reasons: list[str] = []
    unsure: bool = Field(False, description="The label is marked as doubtful.")


class Judged(NamedTuple):
    tally: Tally
    groups: Sequence[Hashable]  # By record. The bootstrap draws whole groups.
    mistakes: list[Mistake]  # The worst first.


class Score(BaseModel):
    value: float
    low: float
    high: float
    thresholds: list[float] = Field([], description="A baseline's best for this metric in hindsight, for each file.")


class Result(BaseModel):
    """Of one file, or of several files of one kind together."""

    files: list[str]
    kind: str
    records: int
    labelled_by: list[str]
    scores: dict[str, dict[str, Score]] = Field(description="By system, then by metric.")
    error_counts: dict[str, int]
    worst_errors: list[Mistake]


class Report(BaseModel):
    model: str
    results: list[Result]
    definitions: dict[str, str]
    baselines: dict[str, str]
    baselines_not_run: dict[str, str]
    method: str


def headline(article: Article) -> str:
    return " ".join((article.title or article.text[: 4 * _OPENING]).split())[:_OPENING]
