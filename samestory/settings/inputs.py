"""Settings of reading articles, following feeds and writing decisions."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from samestory.decision import Verdict
from samestory.settings.section import Duration, Section


def _split_at_commas(value: object) -> object:
    """A variable holds a list as one string, and a flag may be repeated or hold several values."""
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list | tuple):
        return value
    return [part.strip() for text in values for part in str(text).split(",") if part.strip()]


def _pairs(value: object) -> object:
    pairs = _split_at_commas(value)
    if not isinstance(pairs, list):
        return value
    if not all("=" in pair for pair in pairs):
        raise ValueError("write it as text=body, with your own name on the right")
    return {ours.strip(): yours.strip() for ours, _, yours in (pair.partition("=") for pair in pairs)}


Commas = BeforeValidator(_split_at_commas)
ArticleField = Literal["id", "title", "text", "published", "source", "url"]


class InputSettings(Section):
    """How files, feeds and messages become articles."""

    field: Annotated[dict[ArticleField, str], BeforeValidator(_pairs)] = Field(
        default_factory=dict,
        title="OURS=YOURS",
        description="Your name for a field of ours, as in text=body or title=data.head.",
    )
    encoding: str | None = Field(None, description="The encoding of text files; by default, it is detected.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="How to read a date such as 03/04/2026.")
    fetch_timeout: Duration = Field("30s", validate_default=True, description="The longest that a URL may take.")
    fetch_megabytes: float = Field(32, gt=0, description="The most that is read from a URL.")

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not a text encoding; try gb18030, big5 or utf-8") from None
        return name


class FeedSettings(Section):
    """How feeds are followed."""

    follow: bool = Field(False, description="Keep polling the URLs, and those of OPML files, for new entries.")
    poll: Duration = Field("5m", validate_default=True, description="The time between two requests to a feed.")
    silence: Duration = Field("1d", validate_default=True, description="Report a feed with nothing new for so long.")
    bookmarks: Path | None = Field(
        None, description="The file that records which entries were read; by default, beside the state file."
    )


class OutputSettings(Section):
    """What is written, and how."""

    format: Literal["table", "jsonl", "csv"] | None = Field(
        None, description="By default, a table on a terminal and JSON Lines elsewhere."
    )
    only: Annotated[tuple[Verdict, ...], Commas] = Field(
        (), title="VERDICTS", description="Write only these verdicts, as in new,update, and nothing replayed."
    )
    drop_duplicates: bool = Field(False, description="Write the input's records, less duplicates, not decisions.")
