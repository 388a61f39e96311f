"""The logs of a long-running command: one line for each event, with what was passed as `extra` in named fields."""

import logging
import sys
from datetime import UTC, datetime

import orjson

from samestory.settings.kafka import LogSettings
from samestory.terminal import inert

_STANDARD = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}
_REPEAT_SECONDS = 30


def set_up(settings: LogSettings) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Lines((settings.log_format or ("text" if sys.stderr.isatty() else "json")) == "json"))
    handler.addFilter(_Unrepeated())
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Libraries stay at WARNING whatever the level: below it, kafka-python logs its settings, passwords included.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("samestory").setLevel(level)
    logging.captureWarnings(True)


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), inert(record.getMessage())
        fields = {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info).encode(errors="replace").decode()
        if self._as_json:
            line = {"time": time, "level": level, "logger": record.name, "message": message} | fields
            return orjson.dumps(line, default=str).decode()
        return " ".join([time, level, message, *(inert(f"{name}={value}") for name, value in fields.items())])


class _Unrepeated(logging.Filter):
    """A client that has lost its server says so on every retry."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("samestory"):
            return True
        line = record.pathname, record.lineno
        if record.created - self._last.get(line, 0) < _REPEAT_SECONDS:
            return False
        self._last[line] = record.created
        return True
