"""Alerts through Apprise: one for each story, from a durable outbox. `desk.Alerts` does the work."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

from samestory.decision import Outcome
from samestory.errors import SamestoryError
from samestory.settings import AlertSettings

if TYPE_CHECKING:
    from samestory.alerts.desk import Alerts
    from samestory.detector import Detector

__all__ = ["after_each_batch", "beside", "follow"]

log = logging.getLogger(__name__)

_POLL, _POLL_AFTER_FAILURE = 0.5, 5


@contextmanager
def after_each_batch(
    detector: "Detector", alerting: AlertSettings, hold: bool = False
) -> Iterator[Callable[[Sequence[Outcome]], None]]:
    """For a loop that owns its detector: call what it yields with each batch. With `hold`, it sends at the end."""
    if not alerting.is_on:
        yield lambda _: None
        return
    from samestory.alerts.desk import Alerts

    with Alerts(detector.settings, alerting, detector.store, detector.model, hold=hold) as alerts:
        yield alerts.take


@contextmanager
def beside(detector: "Detector", alerting: AlertSettings, lock: AbstractContextManager[Any]) -> Iterator[None]:
    """For a server: follow the journal of a detector that `lock` guards. State in memory needs `keep` to have one."""
    if not alerting.is_on:
        yield
        return
    from samestory.alerts.desk import Alerts

    stopped = threading.Event()
    with Alerts(detector.settings, alerting, detector.store, detector.model, lock) as alerts:
        thread = threading.Thread(target=follow, args=[alerts, stopped], name="alerts", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()
            _caught_up(alerts, None)
            alerts.hurry()


def follow(alerts: "Alerts", stopped: threading.Event) -> None:
    """Poll the journal, through any outage of its store."""
    pause = _POLL
    while not stopped.wait(pause):
        pause = _POLL if _caught_up(alerts, stopped) else _POLL_AFTER_FAILURE


def _caught_up(alerts: "Alerts", stopped: threading.Event | None) -> bool:
    try:
        alerts.catch_up(stopped)
    except SamestoryError as error:
        log.warning("alerts are held up: %s", error)
        return False
    return True
