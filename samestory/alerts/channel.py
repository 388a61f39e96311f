"""One Apprise URL. Nothing here lets the URL, which holds a secret, into an error or a log."""

import logging
import re
from typing import Any
from urllib.parse import unquote

from samestory.alerts.messages import Message
from samestory.errors import SettingsError

# Apprise waits 4 seconds. A receiver that answers later has the message all the same, and would get it twice.
_READ_TIMEOUT = 60.0
# These hand text over as data, or as a mail's plain or escaped body.
_VERBATIM = frozenset(("json", "jsons", "xml", "xmls", "form", "forms", "mailto", "mailtos"))
# Chat services obey markup even in their plain text, and have no escape in common: Feishu <at user_id="all">, WeCom
# <a href>, Discord @everyone and [words](link). The full-width forms read the same and do nothing.
_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in "<>@[]*_~`|\\#"}
_ENTITY = re.compile(r"&(?=[#＃]?\w+;)")
# Room for what a service adds between title and body, and around them.
_MARGIN = 32


class Channel:
    def __init__(self, name: str, url: str) -> None:
        import apprise

        # Its warnings may quote a URL, so they are kept from the program's log. `send` gives the cause instead.
        logging.getLogger("apprise").propagate = False
        asset = apprise.AppriseAsset(async_mode=False, interpret_emojis=False)
        service = apprise.Apprise.instantiate(url, asset=asset)
        scheme = url.partition("://")[0].lower() if "://" in url else ""
        if service is None:
            hint = (
                "for a webhook of your own, write json:// for http:// and jsons:// for https://"
                if scheme in ("http", "https")
                else "check its form against https://github.com/caronc/apprise#supported-notifications"
            )
            raise SettingsError(f"recipient {name}: Apprise cannot use its URL; {hint}")
        if not re.search(r"[?&]rto=", url):
            service.socket_read_timeout = _READ_TIMEOUT
        self.service_name = str(service.service_name)
        self._service: Any = service
        self._apprise = apprise.Apprise(service, asset=asset)
        self._format = service.resolve_format(apprise.NotifyFormat.TEXT)
        self._is_verbatim = scheme in _VERBATIM or self._format == apprise.NotifyFormat.HTML
        words = re.findall(r"\w{4,}|[^\W\d]{3}", f"{url} {unquote(url)}")
        self._secrets = re.compile("|".join(sorted(words, key=len, reverse=True)))

    def defuse(self, text: str) -> str:
        return text if self._is_verbatim else _ENTITY.sub("＆", text.translate(_FULL_WIDTH))

    def fits(self, message: Message) -> bool:
        text = f"{message.title}\n{message.body}"
        size = len(text.encode()) if self._service.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2
        return bool(self._service.body_maxlen <= 0 or size + _MARGIN <= self._service.body_maxlen)

    def send(self, message: Message) -> str | None:
        """None if the service took it, and else why not."""
        with self._apprise.notify(message.body, message.title, body_format="text", log_level=logging.WARNING) as result:
            if result:
                return None
            causes = [entry.message for entry in result.logs()]
        return self._secrets.sub("…", causes[0])[:200] if causes else "it gave no reason"
