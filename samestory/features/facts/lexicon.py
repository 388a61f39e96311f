"""Read every language's word lists, and a user's aliases, into one table."""

import tomllib
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samestory.features import batch
from samestory.features.characters import to_codes
from samestory.features.facts import page
from samestory.features.facts.aliases import read_aliases
from samestory.features.facts.page import CALENDAR, CURRENCIES, DATES, NAMES, NUMERALS, OFFICES, UNITS, WORDS
from samestory.kernels import F64, I64, U8

_LANGUAGES = Path(__file__).parent.parent / "languages"
UNIT_NAMES = ["", *(_LANGUAGES / "units.txt").read_text("utf-8").splitlines()[1:]]
YEARS, MONTHS, PEOPLE, PER_CENT = map(UNIT_NAMES.index, ("year", "month", "people", "%"))

# The codes of NUMERALS, DATES and CALENDAR, in the order of their sections and keys in numbers.toml.
DIGIT, RANK, ROMAN, POINT, SCALE, MONEY_SCALE, OR_MORE = range(1, 8)
_NUMERALS = ("digits", "ranks", "romans", "points", "scales", "money_scales")
YEAR_SIGN, MONTH_SIGN, DAY_SIGN, HOUR_SIGN, MINUTE_SIGN, AM, PM, ZONE = range(1, 9)
_DATES = ("year", "month", "day", "hour", "minute", "am", "pm", "zone")
MONTH, DOUBTFUL_MONTH, NEAR_DAY, WEEKDAY, DAYPART, VAGUE, SPAN = range(1, 8)
_CALENDAR = ("months", "doubtful_months", "days", "weekdays", "dayparts", "vague")
# A code of UNITS, and one of CALENDAR for a SPAN, has the unit's number above its lowest UNIT_SHIFT bits.
MEASURE, COUNT, NAMING = range(1, 4)
_UNITS = ("measures", "counts", "ordinals")
UNIT_SHIFT = 4
UNIT_KIND = (1 << UNIT_SHIFT) - 1
# A weekday's amount is its number plus 7 for each week after this one, plus this if the week is named at all.
NAMED_WEEK = 100
# Bits of the amount of an entry of NAMES.
IS_PLACE, NEEDS_CAPITAL, NEEDS_CAPITALS = 1, 2, 4

_MARKS = {
    "neutral": 0,
    "openers": page.OPENER,
    "negation": batch.NEGATION,
    "rise": batch.RISE,
    "fall": batch.FALL,
    "planned": batch.PLANNED,
    "approved": batch.APPROVED,
    "done": batch.DONE,
    "denial": batch.RETRACTION | page.DENIAL,
    "retraction": batch.RETRACTION,
    "speech": batch.SPEECH,
    "stop": batch.STOP,
    "predicate": page.PREDICATE,
    "auxiliary": page.AUXILIARY,
    "sourcing": page.SOURCING,
    "infinitive": page.INFINITIVE,
    "cause": page.BECAUSE,
    "consequence": page.CONSEQUENCE,
    "approximate": page.APPROXIMATE,
    "above": page.ABOVE,
    "roughly": page.ROUGHLY,
    "more": page.MORE,
    "range": page.RANGE,
    "ordinal": page.LABEL,
    "percent": page.PERCENT | page.OPENER,
    "minus": page.MINUS,
    "roundup": page.ROUNDUP,
    "kicker": page.KICKER,
    "market": page.MARKET,
    "dosage": page.DOSAGE,
    "drug": page.DOSAGE,
    "title": page.TITLE,
    "legal": page.SUFFIX,
    "trade": page.SUFFIX,
    "body": page.SUFFIX,
    "setting": page.SETTING,
    "and": page.AND,
    "between": page.BETWEEN,
    "division": page.DIVISION,
    "relay": page.RELAY,
    "under": page.UNDER,
    "effect": page.EFFECT,
    "until": page.UNTIL,
    "measured": page.MEASURED,
}
_TABLES = {
    "closers": page.CLOSERS,
    "prefix": page.PREFIXES,
    "legal": page.LEGAL_FORMS,
    "trade": page.TRADES,
    "division": page.DIVISIONS,
    "exchange": page.EXCHANGES,
    "dosage": page.DOSAGES,
    "drug": page.DRUGS,
}

Entries = dict[tuple[int, str], tuple[int, float]]


class Lexicon(NamedTuple):
    slots: I64
    amounts: F64
    sieve: U8


def load_lexicon(aliases: Path | None) -> Lexicon:
    entries = dict(_word_entries())
    own = [[(folded, _capitals(name)) for name, folded in group] for group in read_aliases(aliases)] if aliases else []
    _add_names(entries, [*_built_in_names(), *own])
    words = [word for _, word in entries]
    first_char = np.cumsum([0, *map(len, words)])
    codes, amounts = zip(*entries.values(), strict=True)
    # An entry has at most one prefix for each character, so the table is never full; in practice a third is.
    slots = np.zeros((1 << int(first_char[-1]).bit_length(), 3), np.int64)
    sieve, tables = np.zeros(len(slots), np.uint8), np.array([table for table, _ in entries])
    page.fill(to_codes("".join(words)), first_char, tables, np.array(codes), slots, sieve)
    return Lexicon(slots, np.array([0.0, *amounts]), sieve)


@cache
def _read(name: str) -> list[dict[str, dict[str, str]]]:
    return [tomllib.loads(path.read_text("utf-8")) for path in sorted(_LANGUAGES.glob(f"*/{name}"))]


def _split(listed: object) -> list[str]:
    return [word for part in str(listed).split(",") if (word := part.strip())]


def _amount_of(key: str) -> tuple[str, float]:
    name, _, amount = key.rpartition(" ")
    return (name, float(amount)) if name and amount[0].isdigit() else (key, 1.0)


@cache
def _word_entries() -> Entries:
    entries: Entries = {}

    def mark(word: str, marks: int) -> None:
        entries[WORDS, word] = (entries.get((WORDS, word), (0,))[0] | marks, 0.0)

    for lists in _read("words.toml"):
        for office, listed in lists["offices"].items():
            for word in _split(listed):
                entries[OFFICES, word] = (0 if office == "itself" else zlib.crc32(office.encode()), 0.0)
                mark(word, page.TITLE)
        for name, words in lists.items():
            for word in _split(words):
                if name in _MARKS:
                    mark(word, _MARKS[name])
                if name in _TABLES:
                    entries[_TABLES[name], word] = (0, 0.0)
                if name == "more":
                    entries[NUMERALS, word] = (OR_MORE, 0.0)
    for numbers in _read("numbers.toml"):
        for table, word, code, amount in _number_entries(numbers):
            entries[table, word] = (code, amount)
            if table == NUMERALS and code not in (POINT, MONEY_SCALE):
                mark(word, page.NUMERAL | page.OPENER)
            elif table in (CALENDAR, CURRENCIES):
                mark(word, page.DATED if table == CALENDAR else page.CURRENCY)
    return entries


def _number_entries(numbers: dict[str, dict[str, str]]) -> Iterator[tuple[int, str, int, float]]:
    for section, lists in numbers.items():
        for key, listed in lists.items():
            name, amount = _amount_of(key)
            unit = UNIT_NAMES.index(name) << UNIT_SHIFT if section in (*_UNITS, "periods", "currencies") else 0
            for word in _split(listed):
                if section in _NUMERALS:
                    yield NUMERALS, word, _NUMERALS.index(section) + 1, float(key)
                elif section in _UNITS:
                    yield UNITS, word, unit | _UNITS.index(section) + 1, amount
                elif section in _CALENDAR:
                    yield CALENDAR, word, _CALENDAR.index(section) + 1, float(key)
                elif section == "periods":
                    yield CALENDAR, word, unit | SPAN, amount
                elif section == "currencies":
                    yield CURRENCIES, word, unit | MEASURE, amount
                elif section == "dates":
                    yield DATES, word, _DATES.index(key) + 1, 0.0
                elif section == "lookalikes":
                    yield from ((table, word, 0, 0.0) for table in (UNITS, DATES))
                elif section == "weeks":
                    for day, days in numbers["weekdays"].items():
                        shift = NAMED_WEEK + 7 * int(key) + int(day)
                        gap = " " if word.isascii() else ""
                        yield from ((CALENDAR, word + gap + weekday, WEEKDAY, shift) for weekday in _split(days))


# A group of names: each one folded, with the bits of its amount.
Group = list[tuple[str, int]]


@cache
def _built_in_names() -> list[Group]:
    return [
        [(name.lower(), bits | _capitals(name)) for name in _split(line)]
        for file, bits in (("places.txt", IS_PLACE | NEEDS_CAPITAL), ("aliases.txt", 0))
        for path in sorted(_LANGUAGES.glob(f"*/{file}"))
        for line in path.read_text("utf-8").splitlines()
        if not line.startswith("#")
    ]


def listed_words(*names: str) -> set[str]:
    """The entries of some word lists or offices, in every language."""
    tables = [table for lists in _read("words.toml") for table in (lists, lists["offices"])]
    return {word for table in tables for name in names for word in _split(table.get(name, ""))}


@cache
def place_names() -> dict[str, str]:
    """What to call each listed place: Brazil for "brazilian", 美国 for 美方."""
    names: dict[str, str] = {}
    for path in sorted(_LANGUAGES.glob("*/places.txt")):
        for line in path.read_text("utf-8").splitlines()[1:]:
            group = _split(line)
            names |= {name.lower(): group[0] for name in group if name.isascii() == group[0].isascii()}
    return names


def _capitals(name: str) -> int:
    return NEEDS_CAPITAL * name[0].isupper() | NEEDS_CAPITALS * (
        len(name) > 1 and name[:2].isupper() and name[1].isalpha()
    )


def _add_names(entries: Entries, groups: list[Group]) -> None:
    """Groups that share a name are one group."""
    leader: dict[str, str] = {}
    bits_of: dict[str, int] = {}

    def first(name: str) -> str:
        while leader.setdefault(name, name) != name:
            leader[name] = name = leader[leader[name]]
        return name

    for group in groups:
        for name, bits in group:
            leader[first(name)] = first(group[0][0])
            bits_of[name] = bits_of.get(name, 0) | bits
    places = {first(name) for name, bits in bits_of.items() if bits & IS_PLACE}
    numbers = {name: number for number, name in enumerate(bits_of, len(entries))}
    for name, bits in bits_of.items():
        entries[NAMES, name] = (numbers[first(name)], float(bits | (first(name) in places)))
    for name in bits_of:
        if len(name) > 1 or first(name) not in places:  # 美 is a country only where the words around it say so.
            entries[WORDS, name] = (entries.get((WORDS, name), (0,))[0] | page.ALIASED, 0.0)
