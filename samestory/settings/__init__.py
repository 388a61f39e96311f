"""Every section of settings. Importing them all here is what lets a misspelt name be told from another section's."""

from samestory.settings.alerts import AlertSettings
from samestory.settings.engine import Settings
from samestory.settings.inputs import FeedSettings, InputSettings, OutputSettings
from samestory.settings.kafka import ConsumerSettings, KafkaSettings, LogSettings, TopicSettings
from samestory.settings.serving import ServeSettings

__all__ = [
    "AlertSettings",
    "ConsumerSettings",
    "FeedSettings",
    "InputSettings",
    "KafkaSettings",
    "LogSettings",
    "OutputSettings",
    "ServeSettings",
    "Settings",
    "TopicSettings",
]
