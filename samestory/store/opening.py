"""From the `state` setting to a store."""

from pathlib import Path

from samestory.errors import SettingsError
from samestory.settings import Settings
from samestory.store.interface import Store
from samestory.store.memory import MemoryStore


def open_store(settings: Settings, model: str | None) -> Store:
    """`model` is the id that the state must have, or None to read the journal of whichever it has."""
    if not settings.state:
        return MemoryStore()
    scheme, is_url, _ = settings.state.partition("://")
    if not is_url:
        from samestory.store.sqlite import SqliteStore

        return SqliteStore(Path(settings.state).expanduser(), model, settings.kept.total_seconds())
    if scheme.startswith("redis"):
        from samestory.store.redis import RedisStore

        return RedisStore(settings.state, settings.namespace, model)
    raise SettingsError(f"bad setting state: give a file or a redis:// URL, not a {scheme}:// URL")
