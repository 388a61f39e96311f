"""Dates as feeds spell them."""

from datetime import datetime


def parse_date(value: object) -> datetime | None:
    """The moment that `value` names, or None if it names none. A date with no zone stays naive."""
    if isinstance(value, datetime):
        return value
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        return None
