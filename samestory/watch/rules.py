"""A watch rule, as its author writes it, and what it cites when it fires."""

import re
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainValidator, model_validator

# A name or a phrase, not a text. The limit also bounds the work that a term with gaps can ask for.
_LONGEST_TERM, _MOST_GAPS = 200, 4


def _term(term: str) -> str:
    if not re.search(r"[^\W_]", term):
        raise ValueError(f"{term!r} has no letter or digit")
    if len(term) > _LONGEST_TERM or term.count("*") > _MOST_GAPS:
        raise ValueError(f"a term has at most {_LONGEST_TERM} characters and {_MOST_GAPS} stars")
    return term.strip()


def _muted(value: object) -> bool | datetime:
    if isinstance(value, bool | datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    raise ValueError("write true, or the moment at which it ends, without quotes, as in 2030-01-31T09:00:00")


OneOrMany = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Names = Annotated[tuple[str, ...], OneOrMany]
Terms = Annotated[tuple[Annotated[str, AfterValidator(_term)], ...], OneOrMany]
Muted = Annotated[bool | datetime, PlainValidator(_muted)]
# What a passage says of an action. It has `happened` unless something in the passage says otherwise.
Stance = Literal["happened", "planned", "denied", "past"]


def is_muted(muted: bool | datetime, now: float, zone: tzinfo) -> bool:
    return muted if isinstance(muted, bool) else now < muted.replace(tzinfo=muted.tzinfo or zone).timestamp()


class Table(BaseModel):
    """A table of the watch file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


class Rule(Table):
    """It fires on a passage that meets every condition given. One term of a list meets its condition."""

    subjects: Terms = ()
    actions: Terms = ()
    places: Terms = ()
    figures: Terms = ()
    phrases: Terms = ()
    exclude: Terms = ()
    exclude_articles: Terms = ()
    stances: Annotated[tuple[Stance, ...], OneOrMany] = ("happened",)
    within: Literal["title", "lead", "text"] = "text"
    to: Names = ()
    muted: Muted = False

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if not (self.subjects or self.actions or self.places or self.figures or self.phrases):
            raise ValueError("it needs at least one of subjects, actions, places, figures and phrases")
        if not self.stances or ("stances" in self.model_fields_set and not self.actions):
            raise ValueError("stances qualify actions: give at least one of each, or no stances")
        return self


class Citation(NamedTuple):
    """One passage, and every rule that it fired."""

    rules: tuple[str, ...]
    passage: str
