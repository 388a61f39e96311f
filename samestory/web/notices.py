"""The latest warnings, such as of a dead feed, for the people who see the page and not the terminal."""

import logging
from collections import deque
from datetime import UTC, datetime

from samestory.web import prose
from samestory.web.shapes import Notice

_KEPT = 30


class Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._notices: deque[Notice] = deque(maxlen=_KEPT)

    def emit(self, record: logging.LogRecord) -> None:
        text = prose.excerpt(prose.shown(record.getMessage()))
        self._notices.appendleft(Notice(time=datetime.fromtimestamp(record.created, UTC), text=text))

    def latest(self) -> list[Notice]:
        return list(self._notices.copy())
