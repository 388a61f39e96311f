"""Settings of the engine, whatever feeds it."""

from datetime import timedelta
from pathlib import Path
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from samestory.settings.section import Duration, Section

SegmenterName = Literal["compiled", "rjieba", "jieba"]


class Settings(Section):
    """How articles are described and where they are remembered."""

    state: str | None = Field(None, repr=False, description="A state file or a redis:// URL; by default, memory.")
    namespace: str = Field("samestory", pattern=r"^[\w.:-]+$", description="Keeps feeds apart on one Redis server.")
    model: Path | None = Field(None, description="A folder made by `samestory fit`; by default, the built-in model.")
    window: Duration = Field("7d", validate_default=True, description="How long articles are matched, in stream time.")
    max_articles: int = Field(1_000_000, gt=0, le=100_000_000, description="The most articles that the window holds.")
    keep: Duration | None = Field(None, description="How long stored state keeps texts; by default, four windows.")
    timezone: ZoneInfo = Field("UTC", validate_default=True, description="The zone of dates that name none.")
    segmenter: SegmenterName = Field("compiled", description="What runs jieba's algorithm; the default is fastest.")
    dictionary: Path | None = Field(None, description="More words for the segmenter, in jieba's format.")
    aliases: Path | None = Field(None, description="Names that mean the same thing, one group on each line.")
    entities: str | None = Field(None, description="A HanLP model's name or folder, to find names with.")
    batch_size: int = Field(256, gt=0, le=256, description="The most articles decided in one commit.")
    workers: int = Field(1, gt=0, le=256, description="Processes that share the work of `run`, its own included.")

    @model_validator(mode="after")
    def _keeps_the_window(self) -> Self:
        if self.keep and self.keep < self.window:
            raise ValueError("keep: it must be at least as long as the window")
        return self

    @property
    def kept(self) -> timedelta:
        return self.keep or 4 * self.window
