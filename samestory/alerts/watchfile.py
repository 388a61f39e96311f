"""The watch file: rules, recipients, and what is muted."""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from samestory.alerts.recipients import Recipient
from samestory.errors import SettingsError
from samestory.watch.rules import Names, Rule, Table, Terms


class Mute(Table):
    outlets: Names = ()
    headlines: Terms = ()
    stories: Names = ()


class WatchFile(Table):
    recipients: dict[str, Recipient] = {}  # noqa: RUF012
    rules: dict[str, Rule] = {}  # noqa: RUF012
    mute: Mute = Mute()


_TABLES: dict[str, type[Table]] = {"recipients": Recipient, "rules": Rule, "mute": Mute}


def read_watch_file(path: Path) -> WatchFile:
    """Every fault is a SettingsError that names the table and the key, and never shows a URL."""
    try:
        file = WatchFile.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path} is not in UTF-8, which TOML asks for; save it again as that") from None
    except tomllib.TOMLDecodeError as error:
        hint = 'TOML needs straight quotes and ASCII commas, and quotes around a Chinese name, as in [rules."获批"]'
        raise SettingsError(f"{path}: {error}. {hint}") from None
    except ValidationError as error:
        raise SettingsError(f"{path}: " + "; ".join(map(_explained, error.errors(include_input=False)))) from None
    for name, rule in file.rules.items():
        for unknown in sorted(set(rule.to) - file.recipients.keys()):
            hint = _hint(unknown, file.recipients) or f"; add [recipients.{unknown}] with its url"
            if "://" in unknown:
                raise SettingsError(f"{path}: rules.{name}.to: name a table of [recipients], and put the URL there")
            raise SettingsError(f"{path}: rules.{name}.to: there is no recipient {unknown!r}{hint}")
    return file


def _explained(problem: Any) -> str:
    path = [part for part in problem["loc"] if isinstance(part, str)]
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        keys = (_TABLES[path[0]] if len(path) > 1 else WatchFile).model_fields
        cause = "unknown key" + (_hint(path[-1], keys) or f" (the keys here are {', '.join(keys)})")
    elif problem["type"] in ("dict_type", "model_type"):
        cause = f"write it as a table, under [{path[0]}{'.NAME' * (path[0] != 'mute')}]"
    return f"{'.'.join(path)}: {cause}"


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f", did you mean {close!r}?" for close in get_close_matches(name, list(known), 1))
