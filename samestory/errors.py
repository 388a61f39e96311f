"""Everything that samestory raises on purpose. Each message names the cause and the place."""


class SamestoryError(Exception):
    """The root of the tree."""


class SettingsError(SamestoryError):
    """A setting is unknown or has an unusable value."""


class InputError(SamestoryError):
    """A whole input cannot be read. One bad record is a `rejected` decision instead."""


class ModelError(SamestoryError):
    """A model cannot be loaded or fitted."""


class StateError(SamestoryError):
    """Stored state cannot be used as it is: it is damaged, or belongs to another model or format."""


class StoreUnavailableError(SamestoryError):
    """The store is down, busy or full. The same call may be made again: receipts make the retry safe."""


class DeliveryError(SamestoryError):
    """An alert could not be delivered, and cannot be kept for later."""


class BrokerError(SamestoryError):
    """Kafka cannot be reached, or a request to it failed. A new connection may succeed."""
