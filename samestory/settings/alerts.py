"""Settings of alerts: who gets them, and at what pace."""

import re
from datetime import time, timedelta
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter

from samestory.settings.section import Duration, Section


class Rate(NamedTuple):
    messages: int
    period: timedelta


def _duration(value: str) -> timedelta:
    return TypeAdapter[timedelta](Duration).validate_python(value)


def _rate(value: object) -> Rate | None:
    if value is None or value in ("off", False):
        return None
    if isinstance(value, Rate):
        return value
    try:
        messages, period = str(value).replace(" ", "").split("/")
        rate = Rate(int(messages), _duration(period if period[:1].isdigit() else f"1{period}"))
    except ValueError:
        raise ValueError("give messages and a period, as in 10/10m, or off") from None
    if rate.messages < 1:
        raise ValueError("allow at least one message; to get none, mute the recipient")
    return rate


def time_of_day(value: object) -> time:
    if isinstance(value, time):
        return value
    found = re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)", str(value).strip())
    if not found:
        raise ValueError(f"{value!r} is not a time of day, such as 08:30")
    return time(int(found[1]), int(found[2]))


def _schedule(value: object) -> timedelta | tuple[time, ...] | None:
    if value is None or value in ("off", False):
        return None
    if isinstance(value, timedelta):
        return value
    try:
        if isinstance(value, str) and value[-1:].isalpha():
            return _duration(value)
        times = value.split(",") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
        return tuple(map(time_of_day, times)) or None
    except ValueError:
        raise ValueError("give an interval, as in 1h, or times of day, as in 08:30,17:00") from None


def _urls(value: object) -> object:
    """Only white space parts them, because one Apprise URL may hold commas."""
    values = [value] if isinstance(value, str) else value
    return [url for text in values for url in str(text).split()] if isinstance(values, list | tuple) else value


RateCap = Annotated[Rate | None, PlainValidator(_rate)]
Schedule = Annotated[timedelta | tuple[time, ...] | None, PlainValidator(_schedule)]
Updates = Literal["reversals", "all", "none"]
Backlog = Literal["digest", "each"]
Language = Literal["auto", "zh", "en"]


class AlertSettings(Section):
    """Where alerts go. Each `alert_*` setting is the default of the recipient's key of that name in a watch file."""

    alert: Annotated[tuple[str, ...], BeforeValidator(_urls)] = Field(
        (), title="URL", repr=False, description="An Apprise URL to send alerts to, as in feishu://TOKEN."
    )
    watch: Path | None = Field(None, description="A TOML file of watch rules, recipients and what is muted.")
    outbox: Path | None = Field(None, description="The folder where alerts wait; by default, beside the state file.")
    alert_updates: Updates = Field("reversals", description="Which updates follow a story's alert.")
    alert_outlets: int | None = Field(None, ge=2, description="Tell again when a story reaches this many outlets.")
    alert_min_outlets: int = Field(1, ge=1, description="Hold a story's alert until this many outlets carry it.")
    alert_rate: RateCap = Field(
        "10/10m",
        validate_default=True,
        title="N/TIME",
        description="The most messages in a period, or off. The excess is folded into a digest.",
    )
    alert_digest: Schedule = Field(
        None, title="WHEN", description="Send only digests, at an interval (1h) or at times of day (08:30,17:00)."
    )
    alert_backlog: Backlog = Field("digest", description="How a first run's stories, and old ones, are sent.")
    alert_language: Language = Field("auto", description="Of the words around a headline; auto follows the headline.")
    alert_page: str | None = Field(
        None, title="URL", pattern=r"^https?://\S+$", description="Where `samestory serve` is, to link stories to."
    )

    @property
    def is_on(self) -> bool:
        return bool(self.alert or self.watch)
