"""Commands to the Redis server that holds one namespace, and its errors as ours."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import hiredis
import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from samestory.errors import SamestoryError, SettingsError, StateError, StoreUnavailableError
from samestory.store.interface import Meanwhile

Command = tuple[str | bytes | int, ...]

_LONG_COMMAND = 8192  # Bytes.
_DEFAULTS: dict[str, Any] = {
    "protocol": 2,
    "socket_connect_timeout": 5,
    "socket_timeout": 20,
    "socket_keepalive": True,
    "socket_read_size": 1 << 18,
    "retry": Retry(NoBackoff(), 0),  # A silent reconnection would lose a WATCH.
}


class RefusedError(StoreUnavailableError):
    """The server does not have this command, or does not let this user run it."""


class _MovedError(StoreUnavailableError):
    """Another node of the cluster has the namespace. The link now leads there."""


class Link:
    """Safe to share between threads. Replies come as the server sent them, as bytes, numbers and lists."""

    def __init__(self, url: str, namespace: str) -> None:
        self._prefix = f"{{{namespace}}}:".encode()
        try:
            self._first = self._pool = redis.ConnectionPool.from_url(url, **_DEFAULTS)
            sample = self._pool.connection_class(**self._pool.connection_kwargs)
        except (ValueError, TypeError, redis.RedisError):  # Their messages may quote the password.
            raise SettingsError(
                "bad setting state: write it as redis://[[user]:password@]host[:port][/db], or rediss:// for TLS,"
                " with the password percent-encoded"
            ) from None
        self.place = f"Redis at {sample.host}:{sample.port}"

    def key(self, name: str) -> bytes:
        """The braces are a hash tag: in a cluster, all of a namespace is on one node."""
        return self._prefix + name.encode(errors="surrogateescape")

    def call(self, *commands: Command) -> list[Any]:
        """Send the commands in one round trip. If the namespace has moved, they are all sent again."""
        try:
            with self.connection() as call:
                return call(*commands)
        except _MovedError:
            with self.connection() as call:
                return call(*commands)

    def ask(self, *command: str | bytes | int) -> Any:
        return self.call(command)[0]

    @contextmanager
    def connection(self) -> Iterator[Callable[..., list[Any]]]:
        """A `call` that stays on one connection, as WATCH needs."""
        pool = self._pool
        try:
            connection: Any = pool.get_connection()
            try:
                yield partial(_exchange, connection)
            except BaseException:
                connection.disconnect()  # It may have unread replies, or be inside MULTI.
                raise
            finally:
                pool.release(connection)
        except exceptions.MovedError as moved:
            there = {"host": moved.host or pool.connection_kwargs["host"], "port": moved.port}
            self._pool = redis.ConnectionPool(pool.connection_class, **pool.connection_kwargs | there)
            raise _MovedError(f"{self.place}: the namespace has moved to {moved.host}:{moved.port}") from None
        except (redis.RedisError, OSError) as error:
            if isinstance(error, exceptions.ConnectionError | exceptions.TimeoutError):
                self._pool = self._first  # After a failover, the node that we were given knows the new owner.
            raise self._translated(error) from error

    def _translated(self, error: Exception) -> SamestoryError:
        if isinstance(error, exceptions.AuthenticationError):
            return SettingsError(f"{self.place} refused the user name or password: {error}")
        if isinstance(error, exceptions.OutOfMemoryError):
            return StoreUnavailableError(f"{self.place} is out of memory: raise maxmemory, and nothing is lost")
        if isinstance(error, exceptions.NoPermissionError) or str(error).startswith("unknown "):
            return RefusedError(f"{self.place}: {error}")
        if str(error).startswith("WRONGTYPE"):
            return StateError(f"{self.place} holds something else under {self._prefix.decode()}; set another namespace")
        return StoreUnavailableError(f"{self.place}: {error}")

    def close(self) -> None:
        self._first.disconnect()
        self._pool.disconnect()


def _exchange(connection: Any, *commands: Command, meanwhile: Meanwhile = None) -> list[Any]:
    """Long commands go as soon as they are packed, so that the server works on one while we pack the next."""
    # redis-py's own packing spends several Python calls on each argument, and a commit has some 20,000.
    pack: Any = hiredis.pack_command
    unsent: list[bytes] = []
    for count, packed in enumerate(map(pack, commands), 1):
        unsent.append(packed)
        if len(packed) >= _LONG_COMMAND or count == len(commands):
            connection.send_packed_command([b"".join(unsent)], check_health=count == len(unsent))
            unsent.clear()
    if meanwhile:
        meanwhile()
    return [connection.read_response() for _ in commands]
