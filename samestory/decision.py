"""What comes out: one decision for each record, and a person's correction."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from samestory.article import Article

Verdict = Literal["new", "update", "duplicate", "rejected"]
Stage = Literal["planned", "approved", "done", "denied"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Figure(_Frozen):
    text: str = Field(description="As the article has it.")
    value: float
    unit: str = Field("", description="Normalised: 1.2亿元 has the value 120000000 and the unit CNY.")


class Facts(_Frozen):
    """The five Ws and the figures of the title and lead."""

    who: list[str] = Field([], description="The subject first, then other names and codes.")
    what: str | None = None
    when: str | None = Field(None, description="An ISO date where it can be resolved, else the article's words.")
    where: list[str] = []
    why: str | None = None
    figures: list[Figure] = []
    stage: Stage | None = None
    negated: bool = False


class Match(_Frozen):
    """The earlier article that decided the verdict."""

    id: str
    source: str | None = None
    score: float = Field(description="The probability that both report one event.")
    hamming: int = Field(description="Bits of the 64-bit SimHashes that differ.")
    cosine: float = Field(description="Of the two articles' vectors.")


class Change(_Frozen):
    """One thing that an update brings. `reversed` marks a denial, cancellation or correction."""

    kind: Literal["added", "changed", "reversed"]
    text: str = Field(description='The added passage, or the change, as in "3 injured -> 7".')


class Decision(_Frozen):
    """The verdict on one record. The article's other fields follow, prefixed `input_` where a name is taken."""

    model_config = ConfigDict(extra="allow")

    id: str | None = Field(description="The article's id, else its URL, else one made for it.")
    verdict: Verdict
    story: str | None = Field(None, description="Stable; null only for a rejected record.")
    title: str | None = Field(None, description="The title, or the opening words of an article that has none.")
    source: str | None = None
    url: str | None = None
    published: datetime | None = None
    origin: str | None = Field(None, description="The agency that the article credits.")
    match: Match | None = None
    reasons: list[str] = []
    facts: Facts | None = None
    changes: list[Change] = []
    story_articles: int = Field(0, description="Articles in the story, this one included.")
    story_outlets: int = 0
    sequence: int | None = Field(None, description="The article's number in this state, counted from 0.")
    replayed: bool = Field(False, description="The producer had already sent this very article. Never alert on it.")
    error: str | None = Field(None, description="Why and where a record was rejected.")


class Correction(_Frozen):
    """A person's merge of `story` into another, or split of one article out of `story`."""

    correction: Literal["merge", "split"]
    story: str
    into: str = Field(description="The story that remains, or the split article's own new story.")
    article: int | None = Field(None, description="The `sequence` of the split article.")
    made: datetime


class Candidate(NamedTuple):
    """An earlier article as the ranker sees it, whatever the verdict. The scores are those of a Match."""

    sequence: int
    id: str
    source: str | None
    story: str
    reasons: list[str]
    score: float
    hamming: int
    cosine: float


class Outcome(NamedTuple):
    """A decision as it is published, with what is needed to route it without parsing it."""

    json: bytes
    verdict: Verdict
    story: str | None
    replayed: bool
    article: Article | None

    @property
    def alerts(self) -> bool:
        return self.verdict == "new" and not self.replayed

    def decision(self) -> Decision:
        return Decision.model_validate_json(self.json)
