"""SASL over TLS, on a listener of the shared broker."""

import os

from tests.services.news import invented
from tests.services.rig import samestory, write_lines


def credentials(broker, password):
    settings = {"BROKERS": broker.secure_address, "SASL_USERNAME": "desk", "SASL_PASSWORD": password}
    return os.environ | {f"SAMESTORY_{name}": value for name, value in settings.items()}


def test_a_password_is_used_over_tls_and_never_logged(rig, monkeypatch):
    rig.create()
    rig.send(invented(10))
    monkeypatch.setenv("SAMESTORY_SASL_PASSWORD", "right-secret")
    flags = ["--brokers", rig.broker.secure_address, "--sasl-username", "desk", "--tls-ca", rig.broker.certificate]
    consumer = rig.start(*flags, "--log-level", "debug")
    rig.audit()
    assert "joined group" in consumer.log.read_text()
    assert "right-secret" not in consumer.log.read_text()


def test_a_wrong_password_and_an_unknown_authority_are_refused(broker, name, tmp_path):
    command = ["publish", write_lines(tmp_path / "news.jsonl", invented(1)), "--input", name, "--kafka-timeout", "3s"]
    wrong = samestory(*command, "--tls-ca", broker.certificate, env=credentials(broker, "wrong-secret"), status=[1, 2])
    assert "password" in wrong.stderr
    assert "wrong-secret" not in wrong.stderr
    untrusted = samestory(*command, env=credentials(broker, "right-secret"), status=[1])
    assert "certificate verify failed" in untrusted.stderr
