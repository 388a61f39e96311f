"""Page furniture: datelines, credits, bylines and footers, known by their form and never by an outlet's name.

The forms are data, in `languages/*/furniture.toml`. They are matched against folded text.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Forms(NamedTuple):
    """In each pattern, the last group that matched holds the credited agency."""

    dateline: re.Pattern[str]  # Opens the first sentence.
    capital_dateline: re.Pattern[str]  # The same, if the original has its `city` in capitals.
    credit: re.Pattern[str]  # Is a whole sentence.
    sign_off: re.Pattern[str]  # Is the whole last line, indented.
    notice: re.Pattern[str]  # Lies within a sentence about the page instead of the news.
    trailer: re.Pattern[str]  # Closes the last sentence.
    suffix: re.Pattern[str]  # Closes a headline.


@cache
def _languages() -> dict[str, dict[str, list[str]]]:
    paths = sorted((Path(__file__).parent / "languages").glob("*/furniture.toml"))
    return {path.parent.name: tomllib.loads(path.read_text("utf-8")) for path in paths}


def read_forms(name: str) -> list[str]:
    """Every language's entries under one name."""
    return [form for language in _languages().values() for form in language.get(name, [])]


@cache
def forms_of(language: str) -> Forms:
    written = _languages()[language]
    parts = [part.split(" = ", 1) for part in written["parts"]]

    def compile_(name: str) -> re.Pattern[str]:
        pattern = "|".join(written.get(name, ["(?!)"]))
        for part, meaning in reversed(parts):
            pattern = pattern.replace(f"<{part}>", f"(?:{meaning})")
        return re.compile(f'(?:{pattern})"*' if name == "credit" else pattern)  # Exports often quote a whole text.

    return Forms(*map(compile_, Forms._fields))
