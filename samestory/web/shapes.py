"""What the API answers with. Titles and texts are plain, with their markup removed: escape them before showing them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from samestory.decision import Change, Correction, Facts, Match, Verdict


class Item(BaseModel):
    """A stored article."""

    sequence: int = Field(description="The article's number in this state.")
    id: str
    story: str = Field(description="Where it is now, after any correction.")
    verdict: Verdict = Field(description="As it was decided.")
    title: str
    lead: str = Field(description="The opening of the text or, in a search, the passage that matched.")
    outlet: str | None
    url: str | None = Field(description="Only if it is an http or https URL.")
    time: datetime = Field(description="When it was published or, if not `dated`, the stream's time when it arrived.")
    dated: bool = Field(description="Whether it has a plausible date of its own.")
    origin: str | None = Field(description="The agency that it credits.")
    match: Match | None
    reasons: list[str]
    changes: list[Change]
    correction: Literal["merge", "split"] | None = Field(description="How a person last moved it.")


class WholeItem(Item):
    text: str
    article: dict[str, Any] = Field(description="As it was sent.")
    decision: dict[str, Any] = Field(description="As it was published.")


class Copy(Item):
    against: int | None = Field(description="The `sequence` of its `match`, if that is in this story.")


class Original(Copy):
    copies: list[Copy] = Field(description="Its duplicates, and theirs.")


class Story(BaseModel):
    id: str
    title: str
    lead: str
    url: str | None
    started: datetime
    latest: datetime = Field(description="The time of its last article that was not a duplicate.")
    articles: int
    outlets: int
    updates: int
    reversed: bool = Field(description="An update denied, cancelled or corrected it.")
    outlet_names: list[str] = Field(description="The earliest few, in the order that they reported it.")
    last_update: Item | None


class Timeline(Story):
    facts: Facts | None
    first: int | None = Field(description="The `sequence` of the article published first, if the dates tell.")
    timeline: list[Original] = Field(description="Oldest first.")
    omitted: int = Field(description="Articles left out of a very large story, the latest duplicates first.")


class Stories(BaseModel):
    stories: list[Story]
    next: str | None = Field(description="Send it as `after` for the next page.")


class Bar(BaseModel):
    start: datetime
    new: int = 0
    update: int = 0
    duplicate: int = 0


class Volume(BaseModel):
    seconds: int = Field(description="The length of each bar.")
    bars: list[Bar]


class Outlet(BaseModel):
    name: str
    articles: int


class Notice(BaseModel):
    time: datetime
    text: str


class Status(BaseModel):
    version: int = Field(description="Changes whenever the stories do.")
    articles: int
    stories: int
    corrections: int
    catching_up: bool = Field(description="Stored articles are still being indexed.")
    problem: str | None = Field(description="Why the stories may be out of date.")
    notices: list[Notice] = Field(description="The latest warnings about inputs and alerts, newest first.")
    feed: str = Field(description="The Atom feed's path. With a token, it has a key that opens only the feed.")


class Corrections(BaseModel):
    corrections: list[Correction]
    next: int = Field(description="Send it as `after` to get only later corrections.")


class Upload(BaseModel):
    """How many of a file's records got each verdict."""

    new: int = 0
    update: int = 0
    duplicate: int = 0
    replayed: int = 0
    rejected: int = 0
    errors: list[str] = Field([], description="Why the first few were rejected.")
