"""What a request may ask for, and the SQL that says so."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from samestory import outlets
from samestory.web import prose

# SQLite's integers have 64 bits.
LARGEST = 10**18
LONGEST_QUERY = 500
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC))]


class ArticleFilter(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt filter would silently pass everything.

    q: str = Field(
        "", max_length=LONGEST_QUERY, description='Words that must all appear. Also "a phrase", OR, -not and pre*.'
    )
    outlet: str = Field("", description="Only this outlet's articles.")
    since: Moment | None = Field(None, description="Articles from this time on; UTC unless it names a zone.")
    until: Moment | None = Field(None, description="Articles before this time.")

    def on_articles(self) -> tuple[str, list[object]]:
        """A condition on the table of articles, or an empty one, and its values."""
        asked: dict[str, object] = {}
        if self.q.strip():
            asked["sequence IN (SELECT rowid FROM words WHERE words MATCH ?)"] = prose.match_expression(self.q)
        if self.outlet:
            asked["outlet = ?"] = outlets.outlet(self.outlet, None)
        if self.since:
            asked["time >= ?"] = self.since.timestamp()
        if self.until:
            asked["time < ?"] = self.until.timestamp()
        return " AND ".join(asked), list(asked.values())


class StoryFilter(ArticleFilter):
    """A story passes if one of its articles does."""

    min_outlets: int = Field(0, ge=0, le=LARGEST, description="Only stories that so many outlets carry.")
    has: Literal["update", "reversal"] | None = Field(None, description="Only stories with one of these.")
    order: Literal["latest", "started", "outlets"] = Field("latest", description="Largest first.")
    limit: int = Field(50, gt=0, le=500)
    after: str | None = Field(None, pattern=r"^[0-9]{1,18}\.[0-9]{1,18}$", description="The last page's `next`.")


class FeedFilter(StoryFilter):
    model_config = ConfigDict(extra="ignore")  # The key, and whatever a feed reader adds.

    # Flash feeds hold some 500 stories a day, and a reader may poll only every few hours.
    limit: int = Field(200, gt=0, le=500)


class VolumeFilter(ArticleFilter):
    hours: int | None = Field(None, gt=0, le=10**6, description="Only so many hours, up to the newest article.")
    offset: int = Field(0, ge=-900, le=900, multiple_of=5, description="Minutes east of UTC, where days begin.")
