"""What tracing and searching return. Offsets count code points of the original title or text, markup included."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Mark(_Frozen):
    """A span that the other sentence lacks: other words, a changed figure, or a negation or opposite direction."""

    kind: Literal["words", "figure", "polarity"]
    start: int
    end: int


class Difference(_Frozen):
    """A change of meaning. One side is empty where a negation was only added or only dropped."""

    kind: Literal["figure", "polarity"]
    was: str
    now: str


class Passage(_Frozen):
    field: Literal["title", "text"]
    start: int
    end: int
    text: str = Field(description="The field from `start` up to `end`.")
    marks: list[Mark] = []


class SourceSentence(Passage):
    id: str = Field(description="Of its article.")
    number: int = Field(description="Its article's number in the archive.")
    score: float = Field(description="The estimated probability that the later sentence restates this one.")


class Sentence(Passage):
    source: SourceSentence | None = None
    changes: list[Difference] = []
    boilerplate: bool = Field(False, description="Unrelated articles have it too. It counts towards no share.")


class Citation(_Frozen):
    """An article of the archive."""

    id: str
    number: int = Field(description="Its number in the archive, counted from 0.")
    title: str
    source: str | None = None
    url: str | None = None
    published: datetime | None = None
    sequence: int | None = Field(None, description="As in its decision, if it came from live state.")
    story: str | None = Field(None, description="As first decided, if it came from live state.")


class Source(Citation):
    share: float = Field(description="Of the traced article's letters and digits, boilerplate aside.")


class Trace(_Frozen):
    """Where one article's sentences came from."""

    id: str | None
    title: str | None = None
    sentences: list[Sentence] = []
    sources: list[Source] = Field([], description="Largest share first.")
    original: float | None = Field(None, description="The share that has no source; null for a rejected record.")
    error: str | None = Field(None, description="Why and where a record was rejected.")


class Alignment(_Frozen):
    """Every sentence of two articles. The `source` of one of `b` is its counterpart in `a`."""

    a: list[Sentence]
    b: list[Sentence]
    share: float = Field(description="Of `b`, what has a counterpart.")


class Similar(Citation):
    score: float = Field(description="Orders the results of one query, from 1 down to 0.")
    same_event: float = Field(description="The ranker's probability that it reports the query's event.")
    bm25: float
    cosine: float
    reasons: list[str]
