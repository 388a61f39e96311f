"""What a Redis server promises: that it evicts nothing of ours, and when a write is on its disk."""

import logging
import re
import time

from samestory.errors import SettingsError, StoreUnavailableError
from samestory.store.redis_link import Link, RefusedError

log = logging.getLogger(__name__)

_SYNC_SECONDS = 15
# With `appendfsync everysec`, an idle server starts an fsync on the first tick of its timer in each second.
_FSYNC_PERIOD = 1.25


class Server:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._inspect(self._info())

    def _inspect(self, info: dict[str, str]) -> None:
        place = self._link.place
        if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
            raise SettingsError(
                f"{place} has maxmemory-policy {policy}, so it would silently drop articles; set it to noeviction"
            )
        self._fsync = self._fsync_policy() if info.get("aof_enabled") == "1" else None
        self._run = info.get("run_id")
        if self._fsync in (None, "no"):
            lack = "never syncs its append-only file" if self._fsync else "has no append-only file"
            log.warning("%s %s: if it crashes, stories may be forgotten and alerted again", place, lack)
        elif self._fsync == "everysec":
            log.info("%s syncs once a second, which delays decisions on Kafka; set appendfsync always", place)

    def _fsync_policy(self) -> str:
        try:
            found = self._link.ask("CONFIG", "GET", "appendfsync")
        except RefusedError:  # As managed servers do.
            found = None
        return str(found[1].decode()) if found else "unknown"

    def _info(self) -> dict[str, str]:
        # The command with a key leads a cluster's link to the node that matters.
        _, text = self._link.call(("EXISTS", self._link.key("head")), ("INFO",))
        return dict(re.findall(r"^(\w+):(\S*)", text.decode(errors="replace"), re.MULTILINE))

    def sync(self) -> None:
        if self._fsync not in (None, "no", "always"):
            try:
                # WAITAOF covers the connection's own last write, and with it every earlier one.
                marker = ("SET", self._link.key("synced"), 1)
                _, (synced, _) = self._link.call(marker, ("WAITAOF", 1, 0, 1000 * _SYNC_SECONDS))
            except RefusedError:
                synced = self._outwait_fsync()
            except StoreUnavailableError:
                self._notice_restart()
                raise
            if not synced:
                raise StoreUnavailableError(f"{self._link.place} did not sync its append-only file in time")
        self._notice_restart()

    def _notice_restart(self) -> None:
        info = self._info()
        if info.get("run_id") != self._run:
            self._inspect(info)
            raise StoreUnavailableError(f"{self._link.place} has restarted, and may have lost its last writes")

    def _outwait_fsync(self) -> bool:
        """Redis 7.0 has no WAITAOF: see the writes reach the file, then a whole later fsync begin and end."""
        deadline = time.monotonic() + _SYNC_SECONDS
        for gauge, pause in ("aof_buffer_length", 0), ("aof_pending_bio_fsync", 0), ("aof_pending_bio_fsync", 1):
            time.sleep(pause * _FSYNC_PERIOD)
            while self._info().get(gauge, "0") != "0":
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.01)
        return True
