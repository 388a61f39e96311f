"""The command line. Each command is a module here, with a function of the same name."""

import atexit
import gc
import io
import logging
import sys
from importlib import import_module
from typing import Annotated

import typer

from samestory.errors import SamestoryError, SettingsError
from samestory.terminal import inert

# Command -> module, in the order of the help page. A run imports only the module that it names.
COMMANDS = {
    "run": "run",
    "serve": "serve",
    "compare": "compare",
    "trace": "trace",
    "similar": "similar",
    "index": "index",
    "watch": "watch",
    "alert": "alert",
    "consume": "consume",
    "publish": "publish",
    "fit": "fit",
    "eval": "eval",
    "migrate": "migrate",
}


def main() -> None:
    """Run the command in `sys.argv`. Typer turns Ctrl-C into status 130, and a closed pipe into a silent 1."""
    # Numba's import leaves so many objects that looking for cycles among them is a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _log_to_standard_error()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal's encoding may lack a character.
        sys.stdout.reconfigure(errors="replace")
    try:
        _application(sys.argv[1:2])(prog_name="samestory")
    except (SamestoryError, OSError) as error:
        print(f"samestory: {inert(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)


def _application(named: list[str]) -> typer.Typer:
    application = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_samestory)
    for name in COMMANDS.keys() & named or COMMANDS:
        module = import_module(f"{__name__}.{COMMANDS[name]}")
        application.command(name)(getattr(module, COMMANDS[name]))
    return application


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"samestory {version('samestory')}")
        raise typer.Exit


def _samestory(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, metavar="", help="Show the version and exit."),
    ] = False,
) -> None:
    """Tell new stories from updates and duplicates, in Chinese and English news.

    Every setting is a flag, a `SAMESTORY_*` variable or a line of the TOML file given with `--config`.
    """


class _Notices(logging.Handler):
    """Looks standard error up for each line, because a progress bar swaps it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        if not logging.getLogger().handlers:  # Else the command has set up logs of its own.
            print(f"samestory: {inert(record.getMessage())}", file=sys.stderr, flush=True)


def _log_to_standard_error() -> None:
    logger = logging.getLogger("samestory")
    logger.handlers = [_Notices(logging.WARNING)]
