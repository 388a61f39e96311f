"""What goes in: an article, and its arrival from some feed."""

from datetime import datetime
from typing import Any, NamedTuple, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from samestory.dates import parse_date

# The longest article in the corpora that the default model was fitted on is under a tenth of this.
MAX_CHARACTERS = 1_000_000
MAX_NAME_CHARACTERS = 8_192


class Article(BaseModel):
    """A news article. It needs a title or a text; fields other than these pass through to its decision."""

    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    id: str | None = Field(None, max_length=MAX_NAME_CHARACTERS, description="Unique within its source.")
    title: str = Field("", max_length=MAX_NAME_CHARACTERS)
    text: str = Field("", max_length=MAX_CHARACTERS, description="Plain text or HTML.")
    published: datetime | None = Field(None, description="A date that cannot be read is moved to `unread_date`.")
    source: str | None = Field(None, max_length=MAX_NAME_CHARACTERS, description="The outlet.")
    url: str | None = Field(None, max_length=MAX_NAME_CHARACTERS)
    unread_date: str | None = Field(None, max_length=MAX_NAME_CHARACTERS)

    @model_validator(mode="before")
    @classmethod
    def _forgive_blanks_and_dates(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {name: value for name, value in data.items() if value or value == 0 or name not in _OWN_FIELDS}
        if (date := fields.get("published")) is not None:
            fields["published"] = parse_date(date)
            if fields["published"] is None:
                fields["unread_date"] = _printable(str(date)[:80])
        return fields

    @model_validator(mode="after")
    def _needs_words(self) -> Self:
        if not self.title and not self.text:
            raise ValueError("it has neither a title nor a text")
        if self.__pydantic_extra__:
            try:
                to_json(self.__pydantic_extra__)
            except TypeError as error:
                raise ValueError(f"one of its other fields cannot be written as JSON: {error}") from None
        return self


_OWN_FIELDS = frozenset(Article.model_fields)


def to_json(fields: dict[str, Any]) -> bytes:
    """For an article's fields, which in Python may hold anything."""
    return orjson.dumps(fields, str, orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)


class Rejection(NamedTuple):
    """A record that is not a usable article."""

    cause: str
    id: str | None = None


class Receipt(NamedTuple):
    """Where a record stands in its feed: a topic partition and an offset, or a file and a record number."""

    feed: str
    position: int


class Arrival(NamedTuple):
    """One input record. `place` ("news.jsonl line 3") opens its error if it is rejected."""

    article: Article | Rejection
    place: str = ""
    receipt: Receipt | None = None


def to_article(record: object) -> Article | Rejection:
    """Validate a decoded record, or say what is wrong with it."""
    if isinstance(record, Article):
        return record
    if not isinstance(record, dict):
        return Rejection(f"expected an object with a title or a text, got {type(record).__name__}")
    try:
        return Article.model_validate(record)
    except ValidationError as error:
        causes = (
            ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            for problem in error.errors(include_input=False)
        )
        name = record.get("id")
        return Rejection("; ".join(causes), _printable(name) if isinstance(name, str | int) else None)


def _printable(name: str | int) -> str:
    return str(name)[:MAX_NAME_CHARACTERS].encode(errors="replace").decode()
