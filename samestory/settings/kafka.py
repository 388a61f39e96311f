"""Settings of reaching Kafka, of the consumer, and of watching it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, model_validator

from samestory.settings.section import Duration, Section

# Kafka's own rule for names, less room for ".alerts".
Topic = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,240}$")]
_ADDRESS = r"[^\s,/@]+"


class KafkaSettings(Section):
    """How to reach the brokers."""

    brokers: str = Field(
        "127.0.0.1:9092", pattern=rf"^{_ADDRESS}(, ?{_ADDRESS})*$", title="HOST:PORT", description="Joined by commas."
    )
    kafka_timeout: Duration = Field(
        "15s",
        validate_default=True,
        description="The longest that a request or a transaction may take, and that a silent consumer is waited for.",
    )
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = Field(
        None, description="By default, TLS if any SASL or TLS setting is given."
    )
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "GSSAPI", "AWS_MSK_IAM"] | None = Field(
        None, description="By default, PLAIN if there is a user name."
    )
    sasl_username: str | None = Field(None, description="The user name for PLAIN or SCRAM.")
    sasl_password: SecretStr | None = Field(None, description="Prefer the variable: other users can see a flag.")
    tls_ca: Path | None = Field(None, description="The authorities to trust, in PEM; by default, the system's.")
    tls_certificate: Path | None = Field(None, description="The client's certificate, in PEM.")
    tls_key: Path | None = Field(None, description="Its key, if that is in a file of its own.")
    tls_key_password: SecretStr | None = Field(None, description="Prefer the variable: other users can see a flag.")

    @property
    def protocol(self) -> str:
        if self.security_protocol:
            return self.security_protocol
        if self.sasl_mechanism or self.sasl_username or self.sasl_password:
            return "SASL_SSL"
        return "SSL" if self.tls_ca or self.tls_certificate else "PLAINTEXT"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needs_password = self.protocol.startswith("SASL") and self.sasl_mechanism not in ("GSSAPI", "AWS_MSK_IAM")
        if needs_password and not (self.sasl_username and self.sasl_password):
            raise ValueError("sasl_username and sasl_password: SASL needs both")
        if self.tls_key and not self.tls_certificate:
            raise ValueError("tls_key: it needs tls_certificate")
        return self


class TopicSettings(Section):
    """Where articles wait to be decided."""

    input: Topic = Field("articles", title="TOPIC", description="The topic of articles, one JSON object a message.")
    partitions: int | None = Field(None, gt=0, description="Of topics that must be created; by default, the broker's.")


class ConsumerSettings(Section):
    """Where decisions go, and in what portions."""

    output: Topic = Field("decisions", title="TOPIC", description="Beside it go TOPIC.alerts and TOPIC.dead.")
    group: Topic = Field("samestory", title="NAME", description="Consumers of one group share the partitions.")
    transaction_size: int = Field(4096, gt=0, le=100_000, description="The most messages in one Kafka transaction.")
    batch_delay: Duration = Field("3ms", validate_default=True, description="How long a message waits for others.")
    stop_timeout: Duration = Field("8s", validate_default=True, description="The time allowed to stop after SIGTERM.")
    metrics_port: int | None = Field(None, gt=0, lt=65536, description="Serve /healthz and /metrics on this port.")
    metrics_host: str = Field("127.0.0.1", title="HOST", description="The address to serve them on.")

    @property
    def alerts_topic(self) -> str:
        return f"{self.output}.alerts"

    @property
    def dead_topic(self) -> str:
        return f"{self.output}.dead"


class LogSettings(Section):
    """What a long-running command writes to standard error."""

    log_format: Literal["json", "text"] | None = Field(None, description="By default, text on a terminal, else JSON.")
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="The least that is logged.")
