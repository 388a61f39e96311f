"""One HTTP request for a feed, within limits of time and size."""

import time
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from samestory.errors import InputError
from samestory.settings.inputs import InputSettings

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Fetched(NamedTuple):
    """`body` is None if nothing has changed. `conditions` are the headers that ask the same of the next request."""

    body: bytes | None
    conditions: Mapping[str, str]


class FetchError(InputError):
    def __init__(self, url: str, cause: str, retry_after: float = 0) -> None:
        super().__init__(f"{shown(url)}: {cause}")
        self.retry_after = retry_after


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """`url` without its password and the values of its query, where API keys travel."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url.partition("?")[0]
    query = "&".join(
        f"{pair.partition('=')[0]}=..." if any(word in pair.lower() for word in ("key", "token", "secret")) else pair
        for pair in parts.query.split("&")
    )
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()


def fetch(url: str, settings: InputSettings, conditions: Mapping[str, str]) -> Fetched:
    import requests
    import urllib3

    seconds = settings.fetch_timeout.total_seconds()
    deadline = time.monotonic() + seconds
    headers = {"User-Agent": "samestory (feed reader)", **conditions}
    try:
        with requests.get(url, headers=headers, timeout=seconds, stream=True) as response:
            if response.status_code == 304:
                return Fetched(None, conditions)
            if not response.ok:
                wait = response.headers.get("Retry-After", "")
                cause = f"HTTP {response.status_code} {response.reason}"
                raise FetchError(url, cause, float(wait) if wait.isdecimal() else 0)
            body = bytearray()
            # read1 returns what has come, so a server that drips bytes meets the deadline too.
            while chunk := response.raw.read1(2**16, decode_content=True):
                body += chunk
                if len(body) > settings.fetch_megabytes * 2**20:
                    raise FetchError(url, f"it is larger than {settings.fetch_megabytes:g} MB; see --fetch-megabytes")
                if time.monotonic() > deadline:
                    raise requests.Timeout
            asks = {ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers}
            return Fetched(bytes(body), asks)
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
        raise FetchError(url, f"no full answer in {seconds:g} s; see --fetch-timeout") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        raise FetchError(url, _root_cause(error)) from None


def _root_cause(error: BaseException) -> str:
    """The outer errors repeat the URL, secrets and all."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or type(error).__name__
