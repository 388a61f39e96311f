import subprocess
import uuid

import pytest

from services import Kafka, Redis, free_port
from tests.services.news import IS_FULL, load
from tests.services.rig import Rig

# Failures are noticed sooner than by default, except in the full run, which times recovery as users would see it.
HASTY = {
    "group.min.session.timeout.ms": 1000,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
}


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """It also listens at `secure_address`, for SASL over TLS, with a `certificate` of its own making."""
    folder, port = tmp_path_factory.mktemp("services"), free_port()
    key, certificate, both = folder / "key.pem", folder / "certificate.pem", folder / "both.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_desk="right-secret";'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
    } | ({} if IS_FULL else HASTY)
    with Kafka(folder, listeners={"SASL_SSL": port}, properties=properties) as server:
        server.secure_address, server.certificate = f"127.0.0.1:{port}", certificate
        yield server


@pytest.fixture
def name():
    """For a namespace, a group or a topic that no other test uses."""
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def articles():
    return load()


@pytest.fixture
def rig(broker, name, tmp_path):
    """Topics and a Redis of the test's own."""
    with Redis(tmp_path) as redis, Rig(broker, redis, name, tmp_path) as rig:
        yield rig
