"""Who gets alerts, what each has asked for, and when each may be sent something."""

import os
from datetime import datetime, time, timedelta, tzinfo
from string import Template
from typing import Annotated

from pydantic import Field, PlainValidator

from samestory.errors import SettingsError
from samestory.settings.alerts import AlertSettings, Backlog, Language, RateCap, Schedule, Updates, time_of_day
from samestory.watch.rules import Muted, Table


def _hours(value: object) -> tuple[time, time] | None:
    ends = str(value).split("-")
    if len(ends) != 2:
        raise ValueError("give a start and an end, as in 22:00-07:00")
    return time_of_day(ends[0]), time_of_day(ends[1])


class _Braced(Template):
    """Only ${NAME} is a variable, so that a password may hold a bare $."""

    pattern = r"\$\{(?P<braced>\w+)\}|(?P<escaped>(?!))|(?P<named>(?!))|(?P<invalid>(?!))"  # type: ignore[assignment]


class Recipient(Table):
    url: str = Field(repr=False)
    every_story: bool | None = None  # By default, only if the file has no rules.
    updates: Updates = "reversals"
    outlets: int | None = Field(None, ge=2)
    min_outlets: int = Field(1, ge=1)
    rate: RateCap = None
    digest: Schedule = None
    backlog: Backlog = "digest"
    language: Language = "auto"
    page: str | None = Field(None, pattern=r"^https?://\S+$")
    quiet: Annotated[tuple[time, time] | None, PlainValidator(_hours)] = None
    muted: Muted = False

    def completed(self, settings: AlertSettings, has_rules: bool) -> "Recipient":
        """With the settings' value for each key that its own table leaves out."""
        defaults = {name.removeprefix("alert_"): value for name, value in settings if name.startswith("alert_")}
        defaults["every_story"] = not has_rules
        return self.model_copy(update={key: v for key, v in defaults.items() if key not in self.model_fields_set})

    def address(self, name: str) -> str:
        try:
            return _Braced(self.url).substitute({key: value for key, value in os.environ.items() if value}).strip()
        except KeyError as error:
            raise SettingsError(
                f"recipient {name}: its url needs the variable {error.args[0]}, which is not set"
            ) from None

    def is_quiet(self, now: float, zone: tzinfo) -> bool:
        if not self.quiet:
            return False
        (start, end), clock = self.quiet, datetime.fromtimestamp(now, zone).time()
        return start <= clock < end if start <= end else not end <= clock < start

    def cutoff(self, now: float, zone: tzinfo) -> float:
        """What was noticed up to this moment is due: the time of the latest scheduled digest, or else now."""
        local = datetime.fromtimestamp(now, zone)
        if isinstance(self.digest, timedelta):
            offset = local.utcoffset() or timedelta()
            return now - (now + offset.total_seconds()) % self.digest.total_seconds()
        days = local.date(), local.date() - timedelta(days=1)
        slots = (datetime.combine(day, at, zone).timestamp() for day in days for at in self.digest or ())
        return max((slot for slot in slots if slot <= now), default=now)
