"""Creating missing topics, and what must be known of each before writing to it."""

import logging
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from kafka import errors
from kafka.admin import ConfigResource

from samestory.consumer.clients import Brokers
from samestory.errors import SettingsError

log = logging.getLogger(__name__)

_LIMIT = "max.message.bytes"
_ROOMY = 8 << 20  # Twice the longest article, in the widest characters.
_USUAL = 1 << 20  # Kafka's default.
_FRAMING = 128  # A batch's and a record's own bytes, which count towards the limit.


class Topic(NamedTuple):
    name: str
    id: str  # New when a topic is deleted and made again, and its offsets start over.
    partitions: int
    limit: int

    @property
    def room(self) -> int:
        """For one message's key, value and headers."""
        return self.limit - _FRAMING


def prepare(brokers: Brokers, names: Sequence[str], partitions: int | None) -> list[Topic]:
    with brokers.failing():
        admin = brokers.admin()
    try:
        return brokers.bounded(lambda: [_prepared(admin, name, partitions, brokers.seconds) for name in names])
    finally:
        brokers.discard(admin)


def _prepared(admin: Any, name: str, partitions: int | None, seconds: float) -> Topic:
    (found,) = admin.describe_topics([name])
    limit, deadline = None, time.monotonic() + seconds
    if found["error_code"] == errors.UnknownTopicOrPartitionError.errno:
        limit = _create(admin, name, partitions)
        while (found := admin.describe_topics([name])[0])["error_code"] and time.monotonic() < deadline:
            time.sleep(0.05)
    if found["error_code"]:
        raise errors.for_code(found["error_code"])(f"topic {name}")
    return Topic(name, str(found.get("topic_id") or name), len(found["partitions"]), limit or _limit(admin, name))


def _create(admin: Any, name: str, partitions: int | None) -> int | None:
    """The topic's size limit, if it was set here."""
    for limit in _ROOMY, None:  # A managed cluster may not allow the limit.
        configs = {_LIMIT: str(limit)} if limit else {}
        try:
            admin.create_topics({name: {"num_partitions": partitions or -1, "configs": configs}})
        except errors.TopicAlreadyExistsError:
            return None
        except (errors.AuthorizationError, errors.PolicyViolationError, errors.InvalidConfigurationError) as error:
            refusal = type(error).__name__
        else:
            log.info("created topic %s", name)
            return limit
    raise SettingsError(f"topic {name} does not exist, and the broker does not let us create it ({refusal})")


def _limit(admin: Any, name: str) -> int:
    """A user who may not read the topic's settings is given none."""
    configs = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")["topic"][name]
    return int(configs[_LIMIT]["value"]) if _LIMIT in configs else _USUAL
