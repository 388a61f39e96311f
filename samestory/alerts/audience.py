"""Everyone who is to be alerted, and what the watch file makes of each decision."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import normalize

from samestory.alerts.recipients import Recipient
from samestory.alerts.triage import Sighting
from samestory.alerts.watchfile import WatchFile, read_watch_file
from samestory.article import Article, to_article
from samestory.errors import SettingsError
from samestory.outlets import outlet
from samestory.settings import AlertSettings, Settings
from samestory.watch.rules import Citation, is_muted

if TYPE_CHECKING:
    from samestory.model import Model
    from samestory.watch.watcher import Watcher

# An article, if it is at hand, and its decision.
Decided = tuple[Article | Mapping[str, Any] | None, Mapping[str, Any]]


class Audience:
    """`named` are the watch file's recipients, and `unnamed` those of `--alert`."""

    def __init__(self, settings: Settings, alerting: AlertSettings, model: "Model | None" = None) -> None:
        self._zone = settings.timezone
        self.file = file = read_watch_file(alerting.watch) if alerting.watch else WatchFile()
        has_rules = bool(file.rules)
        self.named = {name: recipient.completed(alerting, has_rules) for name, recipient in file.recipients.items()}
        self.unnamed = {
            f"--alert {number}": Recipient(url=url).completed(alerting, has_rules)
            for number, url in enumerate(dict.fromkeys(alerting.alert), 1)
        }
        self._outlets = {outlet(name, None) for name in file.mute.outlets}
        words = (re.escape(normalize("NFKC", word)) for word in file.mute.headlines)
        self._headlines = [
            re.compile(rf"(?<![a-z]){word}(?![a-z])" if word.isascii() else word, re.I) for word in words
        ]
        self._watcher: Watcher | None = None
        if has_rules:
            from samestory.features.describing import Describer
            from samestory.model import load_model
            from samestory.watch import watcher

            describer = Describer(model or load_model(settings.model), settings)
            self._watcher = watcher.Watcher(file.rules, describer, str(alerting.watch))

    def check(self, place: object) -> None:
        """Refuse a file in which a rule would reach nobody, or a recipient hear nothing."""
        everyone = self.named | self.unnamed
        if not everyone:
            raise SettingsError(f"{place} has no recipient: add [recipients.NAME] with a url, or give --alert URL")
        for name, recipient in everyone.items():
            if not recipient.every_story and not any(self.is_for(rule, name) for rule in self.file.rules):
                raise SettingsError(f"{place}: no rule goes to {name}; name it in a rule's `to`, or set every_story")

    def is_for(self, rule: str, recipient: str) -> bool:
        return recipient in (self.file.rules[rule].to or (recipient,))

    def sight(self, decided: Sequence[Decided], now: float) -> list[Sighting]:
        citations: dict[int, list[Citation]] = {}
        if self._watcher:
            found = ((number, to_article(article)) for number, (article, _) in enumerate(decided) if article)
            articles = {number: article for number, article in found if isinstance(article, Article)}
            citations = dict(zip(articles, self._watcher.cite(list(articles.values())), strict=True))
        live = {name for name, rule in self.file.rules.items() if not is_muted(rule.muted, now, self._zone)}
        return [
            Sighting(decision, _only(citations.get(number, ()), live), self._muted(decision))
            for number, (_, decision) in enumerate(decided)
        ]

    def seen_by(self, recipient: str, sightings: Sequence[Sighting]) -> list[Sighting]:
        """The same, with only the rules that go to this recipient."""
        own = {rule for rule in self.file.rules if self.is_for(rule, recipient)}
        return [one._replace(citations=_only(one.citations, own)) if one.citations else one for one in sightings]

    def _muted(self, decision: Mapping[str, Any]) -> Literal["outlet", "headline", "story"] | None:
        if decision["story"] in self.file.mute.stories:
            return "story"
        if any(words.search(normalize("NFKC", decision.get("title") or "")) for words in self._headlines):
            return "headline"
        names = (outlet(decision.get("source"), None), outlet(None, decision.get("url"))) if self._outlets else ()
        return None if self._outlets.isdisjoint(names) else "outlet"


def _only(citations: Sequence[Citation], rules: set[str]) -> list[Citation]:
    kept = (Citation(tuple(rule for rule in cited if rule in rules), passage) for cited, passage in citations)
    return [citation for citation in kept if citation.rules]
