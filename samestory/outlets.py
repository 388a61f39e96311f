"""Which outlet an article is from."""

import re
from functools import lru_cache

_HOST = re.compile(r"(?:[a-z][a-z0-9+.-]*://)?(?:[^/@\s]*@)?([\w-]+(?:\.[\w-]+)+)\.?(?::\d+)?(?:[/?#]|$)")
_EDITIONS = re.compile(r"^(?:(?:www\d?|m|mobile|wap|3g|amp)\.)+(?=.+\.)")


def outlet(source: str | None, url: str | None) -> str:
    """The source, else the URL's host, spelt so that a site's desktop and mobile editions are one. Empty if unknown."""
    if source:
        return _spelling(source)
    host = _HOST.match(url.strip().lower()) if url else None
    return _spelling(host[1]) if host else ""


@lru_cache(4096)
def _spelling(name: str) -> str:
    name = name.strip().casefold()
    host = _HOST.match(name)
    return _EDITIONS.sub("", host[1]) if host else name
