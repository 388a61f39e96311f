"""Which outbox file is whose. No file, and no file's name, gives away a URL."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout


def named_outbox(folder: Path, name: str) -> Path:
    """The checksum keeps names apart where the file system ignores case, and those that are cut short."""
    return folder / f"to-{quote(name, safe='')[:100]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.db"


def unnamed_outboxes(folder: Path, urls: Sequence[str]) -> list[Path]:
    """If one URL has gone and one has come, a token was corrected or renewed, and the new URL inherits the outbox."""
    # A slow hash, since a URL may hold a password that a person chose.
    keys = (hashlib.scrypt(url.encode(errors="replace"), salt=b"outbox", n=2**14, r=8, p=1, dklen=8) for url in urls)
    paths = [folder / f"url-{key.hex()}.db" for key in keys]
    gone, come = set(folder.glob("url-*.db")) - set(paths), [path for path in paths if not path.exists()]
    if len(gone) == len(come) == 1:
        (old,) = gone
        try:
            with FileLock(claim_of(old), blocking=False):
                old.rename(come[0])
        except Timeout:
            pass
    return paths


def claim_of(outbox: Path) -> Path:
    """A process locks this file for as long as it runs, so that no other takes its outbox for abandoned."""
    return outbox.with_suffix(".claim")
