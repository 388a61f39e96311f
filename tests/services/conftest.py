import uuid

import pytest

from services import Kafka, Redis


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture
def name():
    """For a namespace, a group or a topic that no other test uses."""
    return f"test-{uuid.uuid4().hex[:8]}"
