"""The base of every group of settings, and how flags, variables and a TOML file fill one."""

import os
import re
import tomllib
from collections.abc import Mapping
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from samestory.errors import SettingsError

PREFIX = "SAMESTORY_"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def _duration(value: object) -> object:
    if isinstance(value, timedelta):
        return value
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(ms|[smhdw])", str(value).strip())
    if not found:
        raise ValueError("give a number and a unit (ms, s, m, h, d or w), as in 7d")
    return timedelta(seconds=float(found[1]) * _SECONDS[found[2]])


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(gt=timedelta(0))]


class Section(BaseModel):
    """Settings that belong together. Names are unique across sections, so one flat file can hold them all."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate `values` alone, ignoring the environment."""
        try:
            return cls(**values)
        except ValidationError as error:
            causes = (
                ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
                for problem in error.errors()
            )
            raise SettingsError("bad setting " + "; ".join(causes)) from None

    @classmethod
    def load(cls, config: Path | None = None, **flags: Any) -> Self:
        """Flags that are not None win over SAMESTORY_* variables, which win over the TOML file."""
        variables = {name[len(PREFIX) :].lower(): v for name, v in os.environ.items() if name.startswith(PREFIX) and v}
        path = variables.pop("config", None)
        config = config or (Path(path) if path else None)
        written = _read_toml(config) if config else {}
        _refuse_unknown(written, f"in {config}")
        _refuse_unknown(variables, f"in the {PREFIX}* variables")
        own = {name: value for name, value in (written | variables).items() if name in cls.model_fields}
        return cls.of(**own | {name: value for name, value in flags.items() if value is not None})


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return {name.replace("-", "_"): v for name, v in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read {path}: {error}") from None


def _refuse_unknown(values: Mapping[str, object], place: str) -> None:
    known = {name for section in Section.__subclasses__() for name in section.model_fields}
    for name in sorted(values.keys() - known):
        hint = "".join(f"; did you mean {close!r}?" for close in get_close_matches(name, known, 1))
        raise SettingsError(f"unknown setting {name!r} {place}{hint}")
