"""Small SQLite files that go with a state but are not the engine's: bookmarks in feeds, and the outbox of alerts."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from samestory.errors import StateError


def sidecar(state: str, name: str, kind: str) -> Path:
    """Beside a state file. For a server's URL and a `name` on it, in the user's own folder for state."""
    if "://" not in state:
        return Path(f"{state}.{kind}").expanduser()
    from platformdirs import user_state_path

    server = state.rpartition("@")[2].rpartition("://")[2]  # A new password is not another server.
    return user_state_path("samestory") / f"{hashlib.sha256(f'{server} {name}'.encode()).hexdigest()[:16]}.{kind}"


@contextmanager
def transaction(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """A connection of its own for each transaction, so that any thread or process may make one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
            connection.executescript(f"BEGIN IMMEDIATE; {schema}")
            yield connection
    except sqlite3.Error as error:
        raise StateError(f"cannot use {path}: {error}") from None
