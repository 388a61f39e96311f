"""From a record with its producer's field names to an article."""

import logging
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from samestory.article import Article, Rejection, to_article
from samestory.dates import is_ambiguous, parse_date
from samestory.settings.inputs import InputSettings

log = logging.getLogger(__name__)

# For each of an article's fields, the record's keys that may hold it, best first.
Plan = dict[str, list[str]]

_NEWSAPI_CUT = re.compile(r" ?\[\+\d{1,9} chars\]$")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")


class Fields:
    """Knows which of a record's keys are an article's fields."""

    def __init__(self, settings: InputSettings) -> None:
        self._chosen = {str(own): theirs for own, theirs in settings.field.items()}
        self._order = settings.date_order
        self._warned: set[bool] = set()
        # Records of one input nearly all have the same keys, so the names are worked out once.
        self._plan = lru_cache(maxsize=256)(self._plan_unless_ours)

    def article(self, record: object, place: str = "") -> Article | Rejection:
        if not isinstance(record, dict):
            return record if isinstance(record, Rejection) else to_article(record)
        plan = self._plan(tuple(record))
        article = to_article(record) if plan is None else None
        if not isinstance(article, Article):
            plan = plan or self.plan(record)
            article = to_article(self._renamed(record, plan))
        if isinstance(article, Rejection):
            if plan and (plan["title"] or plan["text"]):
                return article
            return article._replace(cause=f"{article.cause}; {missing_names(record)}")
        return article if article.unread_date is None else self._redated(article, article.unread_date, place)

    def plan(self, keys: Iterable[str]) -> Plan:
        spelled: dict[str, list[str]] = {}
        for key in keys:
            spelled.setdefault(_plain(key), []).append(key)
        chosen = {
            own: spelled.get(_plain(theirs)) or spelled.get(_plain(theirs.partition(".")[0]), [])
            for own, theirs in self._chosen.items()
        }
        taken = {key for own, keys in chosen.items() for key in keys}
        return {
            own: chosen.get(own) or [key for name in names for key in spelled.get(name, ()) if key not in taken]
            for own, names in _known_names().items()
        }

    def _plan_unless_ours(self, keys: tuple[str, ...]) -> Plan | None:
        plan = self.plan(keys)
        return None if all(theirs == ([own] if own in keys else []) for own, theirs in plan.items()) else plan

    def _renamed(self, record: dict[str, Any], plan: Plan) -> dict[str, Any]:
        rest, fields = dict(record), {}
        for own, keys in plan.items():
            for key in keys:
                value = record[key]
                if nested := isinstance(value, dict) and self._chosen.get(own, "").partition(".")[2]:
                    value = _follow(value, nested)
                if (value := _simplified(own, value)) not in (None, ""):
                    fields[own] = value
                    if not nested:
                        del rest[key]
                    break
        if len(plan["published"]) > 1 and "published" in fields:  # One column may have the day and another the hour.
            clock = next((key for key in plan["published"] if _CLOCK.fullmatch(str(rest.get(key)))), None)
            if clock and ":" not in (day := str(fields["published"])):
                fields["published"] = f"{day} {rest.pop(clock)}"
        for own in plan.keys() & rest.keys():
            if _simplified(own, displaced := rest.pop(own)):
                rest[f"input_{own}"] = displaced
        return fields | rest

    def _redated(self, article: Article, spelled: str, place: str) -> Article:
        if self._order and (date := parse_date(spelled, self._order)):
            return article.model_copy(update={"published": date, "unread_date": None})
        if (ambiguous := is_ambiguous(spelled)) not in self._warned:
            self._warned.add(ambiguous)
            cause = "is not a date that can be read"
            if ambiguous:
                cause = "may have the day or the month first; give --date-order dmy or mdy"
            log.warning("%s: %r %s. Such articles are decided as undated.", place or "a message", spelled, cause)
        return article


def missing_names(keys: Iterable[str]) -> str:
    names = ", ".join(repr(key[:40]) for key, _ in zip(keys, range(12), strict=False)) or "nothing"
    return f"found {names}; name yours with --field title=NAME or --field text=NAME"


def _simplified(own: str, value: Any) -> Any:
    """Undo the wrapping that producers put round a plain value."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):  # Scrapy's loaders give lists.
        value = "\n".join(value) if own == "text" else " ".join(value) if own == "title" else value[:1] and value[0]
        value = value or None
    elif isinstance(value, dict):  # NewsAPI's source, WordPress's title, MongoDB's id and date.
        value = next((value[key] for key in ("name", "rendered", "id", "$oid", "$date") if key in value), value)
    if not isinstance(value, str):
        return value
    value = value.strip()
    return _NEWSAPI_CUT.sub("", value) if value.endswith(" chars]") else value


def _follow(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name[:200]).casefold()))


@cache
def _known_names() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("field_names.toml").read_text("utf-8"))
