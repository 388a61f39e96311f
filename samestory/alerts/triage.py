"""Which decisions one recipient hears of. No I/O: it reads and changes the record of one story."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple
from zlib import crc32

from samestory.alerts.recipients import Recipient
from samestory.outlets import outlet
from samestory.watch.rules import Citation

Kind = Literal["story", "reversal", "update", "outlets"]
# As stored in the outbox: kind, title, source, url, published (seconds since 1970), citations and changes.
Notice = dict[str, Any]
_MOST_HEARD = 200
_MOST_CHANGES = 3


class Sighting(NamedTuple):
    """A decision, with what the watch file makes of its article."""

    decision: Mapping[str, Any]
    citations: Sequence[Citation] = ()
    muted: Literal["outlet", "headline", "story"] | None = None


@dataclass
class Story:
    """What a recipient has been told of a story, and is still owed."""

    opened: bool = False  # Its `new` has been seen.
    wanted: bool = False  # Its alert is owed.
    told: bool = False  # Its alert is waiting or sent.
    outlets: int = 0
    widespread: bool = False  # The recipient knows that it has reached its number of outlets.
    rules: list[str] = field(default_factory=list)  # Those that have fired.
    heard: list[int] = field(default_factory=list)  # Checksums of the changes that were passed on.
    turn: list[Any] = field(default_factory=list)  # The outlet, stage and polarity of the latest reversal.
    held: Notice | None = None  # The alert, until enough outlets carry the story.
    early: Notice | None = None  # A reversal that came before the alert.

    def absorb(self, other: "Story") -> None:
        self.told, self.opened = self.told or other.told, self.opened or other.opened
        self.wanted = not self.told and (self.wanted or other.wanted)
        self.outlets, self.widespread = max(self.outlets, other.outlets), self.widespread or other.widespread
        self.rules, self.heard = sorted({*self.rules, *other.rules}), (self.heard + other.heard)[-_MOST_HEARD:]
        self.turn = self.turn or other.turn
        self.held, self.early = None if self.told else self.held or other.held, self.early or other.early


def triage(story: Story, sighting: Sighting, recipient: Recipient) -> list[Notice]:
    """The notices that a sighting calls for. Given the same sighting again, it calls for none."""
    decision, citations, muted = sighting
    story.outlets = max(story.outlets, decision.get("story_outlets") or 0)
    if decision["verdict"] == "new" and not story.opened:
        story.opened = True
        story.wanted |= bool(recipient.every_story) and not story.told and muted in (None, "outlet")
    if muted == "story":
        return []
    fired = [
        Citation(rules, passage)
        for cited, passage in citations
        if not muted and (rules := tuple(rule for rule in cited if rule not in story.rules))
    ]
    notices = _follow_up(story, sighting, fired, recipient) if story.told else _open(story, sighting, fired, recipient)
    if story.told and recipient.outlets and story.outlets >= recipient.outlets and not story.widespread:
        story.widespread = True
        notices = notices or [_notice("outlets", decision)]
    return notices


def _open(story: Story, sighting: Sighting, fired: list[Citation], recipient: Recipient) -> list[Notice]:
    decision = sighting.decision
    story.rules += [rule for citation in fired for rule in citation.rules]
    story.wanted |= bool(fired)
    reversals = _reversals(story, decision, recipient)
    if story.wanted and not sighting.muted and (fired or not story.held):
        earlier = story.held["citations"] if story.held else []
        story.held = _notice("story", decision, [*earlier, *fired])
        if decision["verdict"] != "new":  # The alert is now of a later article than any reversal so far.
            story.early = None
    elif reversals:
        story.early = _notice("reversal", decision, changes=reversals)
    if not story.held or max(story.outlets, 1) < recipient.min_outlets:
        return []
    notices = [notice for notice in (story.held, story.early) if notice]
    story.told, story.wanted, story.held, story.early = True, False, None, None
    return notices


def _follow_up(story: Story, sighting: Sighting, fired: list[Citation], recipient: Recipient) -> list[Notice]:
    decision = sighting.decision
    if decision["verdict"] != "update":
        return []
    story.rules += [rule for citation in fired for rule in citation.rules]
    # Even from a muted outlet: the other outlets' copies will be duplicates of it.
    if reversals := _reversals(story, decision, recipient):
        return [_notice("reversal", decision, fired, reversals)]
    if fired:
        return [_notice("update", decision, fired)]
    if recipient.updates == "all" and not sighting.muted:
        changes = _unheard(story, decision, "added", "changed")
        if changes or (not decision.get("changes") and _is_unheard(story, f"{decision['id']} {decision['title']}")):
            return [_notice("update", decision, changes=changes)]
    return []


def _reversals(story: Story, decision: Mapping[str, Any], recipient: Recipient) -> list[str]:
    """Another outlet's wording of the latest reversal is none."""
    if recipient.updates == "none" or not (texts := _unheard(story, decision, "reversed")):
        return []
    facts = decision.get("facts") or {}
    turn = [outlet(decision.get("source"), decision.get("url")), facts.get("stage"), facts.get("negated")]
    if story.turn[1:] == turn[1:] and story.turn[0] != turn[0]:
        return []
    story.turn = turn
    return texts


def _unheard(story: Story, decision: Mapping[str, Any], *kinds: str) -> list[str]:
    texts = [change["text"] for change in decision.get("changes") or () if change["kind"] in kinds]
    return [text for text in texts if _is_unheard(story, text)][:_MOST_CHANGES]


def _is_unheard(story: Story, text: str) -> bool:
    checksum = crc32(text.encode(errors="replace"))
    if checksum in story.heard:
        return False
    story.heard = [*story.heard, checksum][-_MOST_HEARD:]
    return True


def _notice(
    kind: Kind, decision: Mapping[str, Any], citations: Sequence[Citation] = (), changes: Sequence[str] = ()
) -> Notice:
    published = datetime.fromisoformat(decision["published"]) if decision.get("published") else None
    return {
        "kind": kind,
        **{name: decision.get(name) for name in ("title", "source", "url")},
        "published": published and published.replace(tzinfo=published.tzinfo or UTC).timestamp(),
        "citations": [[*citation] for citation in citations],
        "changes": list(changes),
    }
