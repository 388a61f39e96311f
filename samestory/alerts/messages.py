"""Notices in words: one alert, or a digest of many, cut to the size that a service takes."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from samestory.alerts.outbox import Waiting
from samestory.alerts.recipients import Recipient
from samestory.outlets import outlet
from samestory.terminal import inert

_HAN = re.compile("[\u3400-\u9fff]")
_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_LONGEST_LINK = 1_000
# A title or a quotation is cut to each of these in turn, until its message fits.
_LENGTHS = (240, 120, 60, 30)
_LENGTH_IN_DIGEST = 120


class Message(NamedTuple):
    title: str
    body: str


@cache
def _wordings() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))


class Composer:
    """`defuse` is applied to every word from an article. `fits` says whether the service takes a message whole."""

    def __init__(self, recipient: Recipient, defuse: Callable[[str], str], fits: Callable[[Message], bool]) -> None:
        self._recipient, self._defuse, self._fits = recipient, defuse, fits

    def alert(self, waiting: Waiting) -> Message:
        words = self._words(waiting)
        for length in _LENGTHS:
            title, *lines = self._lines(waiting, words, length)
            if self._fits(message := Message(title, "\n".join(lines))):
                break
        return message

    def digest(self, foremost: Sequence[Waiting], total: int, expendable: set[int]) -> tuple[Message, int]:
        """A digest of `total` notices, and how many of `foremost` it lists: at least one."""
        words = self._words(foremost[0])
        entries: list[str] = []
        unlisted, message = len(expendable), None
        for number, waiting in enumerate(foremost, 1):
            headline, *lines = self._lines(waiting, words, _LENGTH_IN_DIGEST)
            entries.append("\n".join([f"{number}. {headline}", *lines]))
            unlisted -= waiting.id in expendable
            rest = (words["more"], unlisted), (words["continued"], total - number - unlisted)
            body = "\n\n".join([*entries, *(form.format(count=count) for form, count in rest if count)])
            longer = Message(words["digest"].format(count=number + unlisted), body)
            if message and not self._fits(longer):
                return message, number - 1
            message = longer
        assert message
        return message, len(foremost)

    def _words(self, waiting: Waiting) -> dict[str, str]:
        language = self._recipient.language
        is_chinese = _HAN.search(waiting.notice["title"] or "") if language == "auto" else language == "zh"
        return _wordings()["zh" if is_chinese else "en"]

    def _lines(self, waiting: Waiting, words: dict[str, str], length: int) -> list[str]:
        notice, outlets = waiting.notice, max(waiting.outlets, 1)

        def shown(text: str) -> str:
            text = inert(text)
            return self._defuse(text if len(text) <= length else text[: length - 1] + "…")

        lines = [words[notice["kind"]].format(title=shown(notice["title"] or words["untitled"]), outlets=outlets)]
        lines += [f"→ {shown(change)}" for change in notice["changes"] if change != notice["title"]]
        for rules, passage in notice["citations"]:
            lines.append(words["citation"].format(rules=words["comma"].join(rules), passage=shown(passage)))
        count = words["one_outlet" if outlets == 1 else "outlet_count"].format(outlets=outlets)
        lines.append(" · ".join(filter(None, [shown(notice["source"] or outlet(None, notice["url"])), count])))
        page = self._recipient.page and f"{self._recipient.page.rstrip('/')}/#story={waiting.story}"
        return lines + [_link(url) for url in (notice["url"], page) if url and _is_link(url.strip())]


def _is_link(url: str) -> bool:
    return len(url) <= _LONGEST_LINK and bool(_LINK.match(url))


def _link(url: str) -> str:
    """Brackets, quotes, @ and the like mean the same to a server when escaped, and nothing to a chat client."""
    return quote(url.strip(), safe="%/:?#&=+,;!$", errors="replace")
