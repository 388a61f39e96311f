"""`samestory consume`: decide from Kafka to Kafka."""

import logging
import os
import signal
import threading
from contextlib import nullcontext
from typing import Annotated

from samestory import logs
from samestory.cli.options import Flags, configured
from samestory.errors import SettingsError
from samestory.settings import Settings
from samestory.settings.inputs import InputSettings
from samestory.settings.kafka import ConsumerSettings, KafkaSettings, LogSettings, TopicSettings

log = logging.getLogger(__name__)

_ENGINE = Flags(*(name for name in Settings.model_fields if name != "workers"))


@configured
def consume(
    *,
    kafka: KafkaSettings,
    topics: TopicSettings,
    consuming: ConsumerSettings,
    settings: Annotated[Settings, _ENGINE],
    inputs: Annotated[InputSettings, Flags("field", "encoding", "date_order")],
    logging_: LogSettings,
) -> None:
    """Decide the articles of a Kafka topic, exactly once each. Start more of these to go faster.

    ```
    samestory consume --brokers 127.0.0.1:9092 --input articles --output decisions --state redis://127.0.0.1
    ```
    """
    if not (settings.state or "").startswith(("redis://", "rediss://")):
        raise SettingsError("consumers keep their state in Redis: give --state redis://HOST:PORT")
    if topics.input in (consuming.output, consuming.alerts_topic, consuming.dead_topic):
        raise SettingsError(f"topic {topics.input} cannot be both read and written: give another --output")
    logs.set_up(logging_)
    stop = _stop_on_signals(consuming.stop_timeout.total_seconds())
    from samestory.consumer.monitor import Monitor, serving

    monitor, port = Monitor(), consuming.metrics_port
    with serving(monitor, consuming.metrics_host, port) if port else nullcontext():
        from samestory.consumer.deciding import Consumer
        from samestory.detector import Detector

        with Detector(settings.model_copy(update={"workers": 1})) as detector:
            Consumer(detector, kafka, topics, consuming, inputs, monitor).run(stop)
    log.info("stopped")


def _stop_on_signals(seconds: float) -> threading.Event:
    """The batch in hand is finished if time allows. If not, ending at once is as safe as any crash."""
    stop = threading.Event()

    def give_up() -> None:
        log.error("did not stop within %g s; what was not committed will be read again", seconds)
        os._exit(1)

    def begin(*_: object) -> None:
        # In threads, because the interrupted code may hold the event's lock.
        for thread in threading.Thread(target=stop.set), threading.Timer(seconds, give_up):
            thread.daemon = True
            thread.start()

    signal.signal(signal.SIGTERM, begin)
    signal.signal(signal.SIGINT, begin)
    return stop
