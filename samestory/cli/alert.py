"""`samestory alert`: send alerts for what other processes decide."""

import logging
import signal
import threading
from contextlib import closing
from typing import Annotated

import typer

from samestory import logs
from samestory.cli.options import Flags, configured
from samestory.errors import DeliveryError, SettingsError
from samestory.settings import AlertSettings, Settings
from samestory.settings.kafka import ConsumerSettings, KafkaSettings, LogSettings
from samestory.sidecars import sidecar

log = logging.getLogger(__name__)

_ENGINE = Flags("state", "namespace", "keep", "model", "timezone", "segmenter", "dictionary", "aliases", "entities")


@configured
def alert(
    *,
    topic: Annotated[
        str | None,
        typer.Option("--topic", metavar="TOPIC", help="The consumer's alerts topic, if there is no --state."),
    ] = None,
    group: Annotated[str, typer.Option(metavar="NAME", help="The Kafka consumer group.")] = "samestory-alerts",
    test: Annotated[bool, typer.Option("--test", help="Send each recipient a test message, and exit.")] = False,
    alerting: AlertSettings,
    settings: Annotated[Settings, _ENGINE],
    kafka: KafkaSettings,
    consumer: Annotated[ConsumerSettings, Flags("output")],
    logging_: LogSettings,
) -> None:
    """Send alerts from the alerts topic, or from the state that consumers write to.

    ```
    samestory alert --test --alert feishu://TOKEN
    samestory alert --brokers 127.0.0.1:9092 --topic decisions.alerts --alert feishu://TOKEN
    samestory alert --state redis://127.0.0.1 --watch watch.toml
    ```
    """
    if not alerting.is_on:
        raise SettingsError("say where alerts go, with --alert URL or --watch FILE")
    if test:
        _send_tests(settings, alerting)
        return
    from samestory.alerts import follow
    from samestory.alerts.desk import Alerts
    from samestory.alerts.watchfile import read_watch_file
    from samestory.store.opening import open_store

    logs.set_up(logging_)
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    if settings.state and not topic:
        with closing(open_store(settings, None)) as store, Alerts(settings, alerting, store) as alerts:
            log.info("following the state")
            follow(alerts, stopped)
            alerts.hurry()
        return
    if alerting.watch and read_watch_file(alerting.watch).rules:
        raise SettingsError("watch rules read the articles' text, which no topic has: give --state and no --topic")
    from samestory.alerts.topic import follow_topic

    topic = topic or consumer.alerts_topic
    outbox = alerting.outbox or sidecar(f"kafka://{kafka.brokers}", f"{topic} {group}", "alerts")
    with Alerts(settings, alerting.model_copy(update={"outbox": outbox})) as alerts:
        follow_topic(alerts, kafka, topic, group, stopped)
        alerts.hurry()


def _send_tests(settings: Settings, alerting: AlertSettings) -> None:
    from samestory.alerts.audience import Audience
    from samestory.alerts.channel import Channel
    from samestory.alerts.messages import Message
    from samestory.terminal import inert

    audience = Audience(settings, alerting)
    audience.check(alerting.watch)
    failures = 0
    for name, recipient in (audience.named | audience.unnamed).items():
        channel = Channel(name, recipient.address(name))
        cause = channel.send(Message("samestory", "This is a test. 这是一条测试消息。"))
        print(inert(f"{name} ({channel.service_name}): {cause or 'sent'}"))
        failures += bool(cause)
    if failures:
        raise DeliveryError(f"{failures} of the test messages failed")
