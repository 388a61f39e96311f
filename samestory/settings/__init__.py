"""Every section of settings. Importing them all here is what lets a misspelt name be told from another section's."""

from samestory.settings.alerts import AlertSettings
from samestory.settings.engine import Settings
from samestory.settings.inputs import FeedSettings, InputSettings, OutputSettings

__all__ = ["AlertSettings", "FeedSettings", "InputSettings", "OutputSettings", "Settings"]
