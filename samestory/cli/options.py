"""Flags made from the sections of settings, so that each is written once, whatever commands take it."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from samestory.settings.section import Section

Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A TOML file of settings. Flags and SAMESTORY_* variables beat it.")
]


class Flags:
    """`Annotated[Settings, Flags("model")]` offers only the named flags of a section."""

    def __init__(self, *names: str) -> None:
        self.names = names


# What it takes to describe articles, for commands that keep no state.
DESCRIBING = Flags("model", "timezone", "segmenter", "dictionary", "aliases", "entities")
# What it takes to find stored state.
LOCATING = Flags("state", "namespace")


def configured(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` --config, and a flag for each field of each parameter that is a section of settings.

    The command receives those parameters loaded: from flags, else variables, else the file.
    """
    sections: dict[str, tuple[type[Section], tuple[str, ...]]] = {}
    own, flags = [], []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        hint = parameter.annotation
        section, chosen = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
        if isinstance(section, type) and issubclass(section, Section):
            names = chosen.names if chosen else tuple(section.model_fields)
            sections[parameter.name] = section, names
            panel = section.__name__.removesuffix("Settings") or "Engine"
            flags += [_flag(name, section.model_fields[name], panel) for name in names]
        else:
            own.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def load_and_call(config: Path | None, **values: Any) -> None:
        for parameter, (section, names) in sections.items():
            given = {name: values.pop(f"flag_{name}") for name in names}
            values[parameter] = section.load(config, **{name: v for name, v in given.items() if v != []})
        command(**values)

    parameters = [*own, _keyword("config", Config), *flags]
    load_and_call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    load_and_call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return load_and_call


def _flag(name: str, field: FieldInfo, panel: str) -> inspect.Parameter:
    """Values stay text here. The section converts them, as it does those of variables and of the file."""
    flag = name.replace("_", "-")
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [str(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    switch = field.annotation is bool
    repeats = get_origin(field.annotation) in (list, tuple, frozenset, dict)
    notes = [field.description or "", f"One of: {', '.join(choices)}." if choices else ""]
    if not (switch or repeats or field.is_required() or field.default_factory) and field.default:
        notes.append(f"Default: {field.default}.")
    option = typer.Option(
        f"--{flag}/--no-{flag}" if switch and field.default else f"--{flag}",
        help=" ".join(filter(None, notes)),
        metavar="" if switch else _placeholder(field),
        show_default=False,
        rich_help_panel=panel,
    )
    kind = bool | None if switch else list[str] | None if repeats else str | None
    return _keyword(f"flag_{name}", Annotated[kind, option])


def _placeholder(field: FieldInfo) -> str:
    kind = str(field.annotation)
    known = {"timedelta": "TIME", "Path": "PATH", "int": "N", "float": "N"}
    return field.title or next((word for name, word in known.items() if name in kind), "TEXT")


def _keyword(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
