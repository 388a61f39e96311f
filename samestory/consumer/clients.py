"""kafka-python's clients as we set them up, and its errors as ours."""

import logging
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors

from samestory.errors import BrokerError, SettingsError
from samestory.settings.kafka import KafkaSettings

T = TypeVar("T")

# What only a change of settings or of permissions can mend.
_REFUSALS = (
    errors.AuthorizationError,
    errors.IllegalSaslStateError,
    errors.InvalidReplicationFactorError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidTopicError,
    errors.KafkaConfigurationError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
)
_CLOSE_SECONDS = 2


class Message(Protocol):
    topic: str
    partition: int
    offset: int
    timestamp: int  # Milliseconds since 1970.
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


class Brokers:
    """Makes the clients of one cluster. Use them inside `failing()`."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.place = f"Kafka at {settings.brokers}"
        self.seconds = settings.kafka_timeout.total_seconds()
        self.milliseconds = max(1000, round(1000 * self.seconds))
        self._shared = {
            "bootstrap_servers": settings.brokers.replace(" ", "").split(","),
            "client_id": "samestory",
            "bootstrap_timeout_ms": self.milliseconds,
            "request_timeout_ms": self.milliseconds,
            "reconnect_backoff_max_ms": 2000,
            "metadata_max_age_ms": 15_000,  # How soon new partitions are seen.
            "security_protocol": settings.protocol,
        } | _credentials(settings)

    def admin(self) -> Any:
        return self._connected(KafkaAdminClient)

    def consumer(self, group: str, start: str = "earliest") -> Any:
        return self._connected(
            KafkaConsumer,
            group_id=group,
            auto_offset_reset=start,
            enable_auto_commit=False,
            isolation_level="read_committed",
            allow_auto_create_topics=False,
            session_timeout_ms=self.milliseconds,
            heartbeat_interval_ms=min(1000, self.milliseconds // 3),  # Also how soon a rebalance is noticed.
            metrics_enabled=False,
        )

    def producer(self, limits: Sequence[int], transactional_id: str | None = None) -> Any:
        """For topics with these size limits. It holds messages until it is flushed, so that few requests go."""
        return self._connected(
            KafkaProducer,
            transactional_id=transactional_id,
            enable_idempotence=True,
            transaction_timeout_ms=self.milliseconds,
            max_block_ms=self.milliseconds,
            max_request_size=max(limits),
            batch_size=min(*limits, 1 << 19),
            linger_ms=1000,
            delivery_timeout_ms=4 * self.milliseconds,
            # A transaction that follows hard on another is told to try again, and the client sleeps this long first.
            retry_backoff_ms=5,
            allow_auto_create_topics=False,
            metrics_enabled=False,
        )

    def _connected(self, kind: Callable[..., Any], **options: Any) -> Any:
        """A client that cannot connect raises a bare timeout. A wrong password or certificate is only in its log."""
        causes: list[Exception] = []

        def note(record: logging.LogRecord) -> bool:
            causes.extend(argument for argument in record.args or () if isinstance(argument, Exception))
            return True

        (logger := logging.getLogger("kafka.net.manager")).addFilter(note)
        try:
            return kind(**self._shared, **options)
        except errors.KafkaTimeoutError as error:
            cause = next((cause for cause in causes if isinstance(cause, _REFUSALS)), causes[0] if causes else error)
            if "disconnected" in str(cause):  # Over TLS, the client drops the broker's last words.
                hint = "check the security protocol, the certificate, and the user name and password"
                raise BrokerError(f"{self.place} hung up: {hint}") from None
            raise cause from None
        finally:
            logger.removeFilter(note)

    @contextmanager
    def failing(self) -> Iterator[None]:
        try:
            yield
        except _REFUSALS as error:
            raise SettingsError(f"{self.place} refused: {error}") from error
        except (errors.KafkaError, OSError) as error:
            raise BrokerError(f"{self.place}: {error}") from error

    def bounded(self, call: Callable[[], T], seconds: float | None = None) -> T:
        """Several of the client's calls can wait for ever. Discard the client after a failure: it may still be busy."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(seconds := seconds or self.seconds)
        if not future.done():
            raise BrokerError(f"{self.place} did not answer in {seconds:g} s")
        with self.failing():
            return future.result()

    def discard(self, client: Any) -> None:
        """Close a client in whatever state it is."""
        with suppress(Exception):
            if isinstance(client, KafkaProducer):
                # Its `close` gives up if a flush fails, and would leave this thread retrying for ever.
                client._sender.force_close()
                client._sender.join(_CLOSE_SECONDS)
                client.close(timeout=0)
            elif isinstance(client, KafkaConsumer):
                self.bounded(lambda: client.close(autocommit=False, timeout_ms=1000), _CLOSE_SECONDS)
            else:
                self.bounded(client.close, _CLOSE_SECONDS)


def flush(producer: Any, sent: Sequence[Any]) -> None:
    """The producer's own `flush` only logs a message that was refused."""
    producer.flush()
    for future in sent:
        future.get()


def _credentials(settings: KafkaSettings) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    if settings.protocol.startswith("SASL"):
        chosen["sasl_mechanism"] = settings.sasl_mechanism or "PLAIN"
        chosen["sasl_plain_username"] = settings.sasl_username
        chosen["sasl_plain_password"] = settings.sasl_password and settings.sasl_password.get_secret_value()
    if settings.protocol.endswith("SSL"):
        try:
            chosen["ssl_context"] = context = ssl.create_default_context(cafile=settings.tls_ca)
            if settings.tls_certificate:
                password = settings.tls_key_password.get_secret_value() if settings.tls_key_password else ""
                context.load_cert_chain(settings.tls_certificate, settings.tls_key, password)
        except OSError as error:
            raise SettingsError(f"bad setting tls_ca, tls_certificate, tls_key or its password: {error}") from None
    return chosen
