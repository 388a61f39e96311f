"""Who is told what, and when. The decisions are made up, the clock is the test's, and Apprise is real."""

import re
import sqlite3
from datetime import UTC, datetime

import pytest

from samestory.alerts.desk import Alerts
from samestory.errors import DeliveryError, SettingsError, StateError
from samestory.settings import AlertSettings, Settings
from tests.receiver import receiving

NOON = datetime(2026, 3, 9, 12, tzinfo=UTC).timestamp()
MINUTE, HOUR = 60, 3600


def decision(story, verdict="new", title=None, source="Wire", outlets=1, **more):
    title = title or f"Story {story}"
    fields = {"id": title, "story": str(story), "verdict": verdict, "title": title, "source": source}
    return fields | {"story_outlets": outlets, "url": f"https://wire.example/{story}"} | more


def update(story, title, kind="added", **more):
    return decision(story, "update", title, changes=[{"kind": kind, "text": title}], **more)


class Desk:
    """Each `run` is a process of its own, as under cron."""

    def __init__(self, folder, receiver):
        self.folder, self.receiver, self.now = folder, receiver, NOON
        self.flags = {"alert": receiver.url(), "outbox": folder / "outbox"}
        self.settings = Settings.of()

    def watch(self, content):
        path = self.folder / "watch.toml"
        path.write_text(re.sub(r"URL\((\w+)\)", lambda found: f'"{self.receiver.url(found[1])}"', content), "utf-8")
        self.flags |= {"watch": path, "alert": () if "[recipients" in content else self.receiver.url()}

    def run(self, *decisions, after=0, merge=None):
        """The titles of the messages that it sent."""
        self.now += after
        self.receiver.messages.clear()
        with Alerts(self.settings, AlertSettings.of(**self.flags), hold=True, clock=lambda: self.now) as alerts:
            correction = merge and {"correction": "merge", "story": merge[0], "into": merge[1]}
            alerts.file([({"title": one["title"]}, one) for one in decisions], correction)
        return [message["title"] for _, message in self.receiver.messages]

    def settled(self):
        self.run(after=HOUR)
        self.now += HOUR
        return self


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def desk(tmp_path, receiver):
    return Desk(tmp_path, receiver)


def test_a_story_gets_one_alert_with_its_link_and_latest_outlet_count(desk, receiver):
    sightings = decision(1), decision(1, "duplicate", outlets=2), update(1, "More", outlets=3)
    assert desk.run(*sightings) == ["Story 1"]
    assert receiver.bodies() == ["Wire · 3 outlets\nhttps://wire.example/1"]
    assert desk.run(*sightings) == []


def test_the_words_follow_the_headline_and_the_page_is_linked(desk, receiver):
    desk.flags["alert_page"] = "http://desk.example/"
    desk.run(decision(1, title="青屿地铁开通", source="海岸", url=None))
    assert receiver.bodies() == ["海岸 · 1 家媒体\nhttp://desk.example/#story=1"]


def test_a_reversal_goes_once_to_whoever_got_the_alert(desk):
    desk.run(decision(1))
    assert desk.run(update(1, "Denied", "reversed"), update(2, "Never alerted", "reversed")) == ["Reversal: Denied"]
    assert desk.run(update(1, "Denied", "reversed"), update(1, "It is denied", "reversed", source="Other")) == []
    assert desk.run(update(1, "On again", "reversed", source="Other", facts={"stage": "done"})) == [
        "Reversal: On again"
    ]


def test_a_reversal_published_before_its_story_follows_it(desk):
    assert desk.run(update(1, "Denied", "reversed")) == []
    assert desk.run(decision(1)) == ["Story 1", "Reversal: Denied"]


@pytest.mark.parametrize(
    ("updates", "expected"),
    [("none", []), ("reversals", ["Reversal: Denied"]), ("all", ["Update: More", "Reversal: Denied"])],
)
def test_updates_are_by_choice(desk, updates, expected):
    desk.flags["alert_updates"] = updates
    desk.run(decision(1))
    assert desk.run(update(1, "More"), update(1, "More"), update(1, "Denied", "reversed")) == expected


def test_reaching_n_outlets_is_told_once(desk):
    desk.flags["alert_outlets"] = 3
    desk.run(decision(1), decision(1, "duplicate", outlets=2))
    assert desk.run(*(decision(1, "duplicate", outlets=n) for n in (3, 4))) == ["Now in 4 outlets: Story 1"]
    assert desk.run(decision(1, "duplicate", outlets=5)) == []


def test_an_alert_may_wait_for_outlets(desk):
    desk.flags["alert_min_outlets"] = 2
    assert desk.run(decision(1), decision(2)) == []
    assert desk.run(decision(1, "duplicate", "A copy", outlets=2)) == ["Story 1"]


def test_a_first_backlog_is_one_digest_with_the_widest_story_first(desk, receiver):
    assert desk.run(*map(decision, range(500)), decision(321, "duplicate", outlets=4)) == ["Digest: 500 alerts"]
    (body,) = receiver.bodies()
    assert body.startswith("1. Story 321\nWire · 4 outlets")
    assert body.endswith("… and 300 more")
    assert desk.run(update(321, "Listed", "reversed"), update(499, "Not listed", "reversed")) == ["Reversal: Listed"]


def test_a_reversal_in_a_backlog_is_listed_only_with_its_story(desk, receiver):
    desk.run(*map(decision, range(300)), update(1, "First denied", "reversed"), update(299, "Last denied", "reversed"))
    (body,) = receiver.bodies()
    assert re.findall(r"^\d\. (.+)", body, re.MULTILINE)[:3] == ["Story 0", "Reversal: First denied", "Story 1"]
    assert "Last denied" not in body


def test_a_backlog_may_be_sent_one_by_one(desk):
    desk.flags |= {"alert_backlog": "each", "alert_rate": "off"}
    assert len(desk.run(*map(decision, range(30)))) == 30


def test_old_stories_are_a_digest_later_on_too_and_fresh_ones_are_not(desk):
    desk.settled()
    assert desk.run(*(decision(n, published="2026-03-01T00:00:00Z") for n in range(8))) == ["Digest: 8 alerts"]
    assert len(desk.run(*map(decision, range(10, 18)), after=HOUR)) == 8


def test_the_cap_folds_the_excess_into_a_digest_and_loses_none(desk, receiver):
    desk.flags["alert_rate"] = "3/10m"
    assert desk.settled().run(*map(decision, range(7))) == ["Story 0", "Story 1", "Digest: 5 alerts"]
    assert re.findall(r"Story (\d)", receiver.bodies()[-1]) == list("23456")
    assert desk.run(decision(8), decision(9), after=9 * MINUTE) == []
    assert desk.run(after=2 * MINUTE) == ["Story 8", "Story 9"]


def test_fresh_stories_that_one_digest_cannot_hold_go_in_the_next(desk, receiver):
    desk.flags["alert_rate"] = "1/10m"
    assert desk.settled().run(*map(decision, range(250))) == ["Digest: 200 alerts"]
    assert receiver.bodies()[0].endswith("50 more to follow")
    assert desk.run(after=11 * MINUTE) == ["Digest: 50 alerts"]


@pytest.mark.parametrize(("schedule", "wait"), [("08:30,21:00", HOUR), ("6h", 4 * HOUR)])
def test_a_scheduled_digest_waits_for_its_time_in_the_users_zone(desk, schedule, wait):
    desk.settings, desk.flags["alert_digest"] = Settings.of(timezone="Asia/Shanghai"), schedule
    assert desk.run(decision(1), decision(2), after=1) == []
    assert desk.run(decision(3), after=wait - MINUTE) == []
    assert desk.run(decision(4), after=2 * MINUTE) == ["Digest: 3 alerts"]


def test_quiet_hours_hold_alerts_and_muting_drops_them(desk, receiver):
    desk.watch("""
        [recipients.quiet]
        url = URL(quiet)
        quiet = "11:00-02:00"
        [recipients.away]
        url = URL(away)
        muted = 2026-03-10
    """)
    assert desk.run(decision(1)) == []
    desk.run(decision(2), after=15 * HOUR)
    assert (receiver.titles("quiet"), receiver.titles("away")) == (["Story 1", "Story 2"], ["Story 2"])


def test_a_muted_outlets_story_is_alerted_when_another_outlet_has_it(desk):
    desk.watch('[mute]\noutlets = "www.noisy.example"\nheadlines = ["ad", "收评"]\nstories = "4"')
    noisy = decision(1, url="https://m.noisy.example/1")
    others = decision(2, title="AD: buy"), decision(3, title="A股收评"), decision(4), decision(5, title="Bad road")
    assert desk.run(noisy, *others) == ["Bad road"]
    assert desk.run(*(decision(n, "duplicate", f"Copy {n}") for n in (1, 2))) == ["Copy 1"]


RULES = """
    [recipients.pharma]
    url = URL(pharma)
    [recipients.deals]
    url = URL(deals)
    [recipients.editor]
    url = URL(editor)
    every_story = true
    [rules.approved]
    actions = "approve"
    to = "pharma"
    [rules.filed]
    actions = "file"
    to = "pharma"
    [rules.corvane]
    subjects = "Corvane"
    to = ["pharma", "deals"]
    [rules.off]
    phrases = "library"
    muted = true
"""


def test_each_rule_reaches_its_recipients_with_its_name_and_passage(desk, receiver):
    desk.watch(RULES)
    desk.run(decision(1, title="Corvane drug approved"), decision(2, title="Library opens"))
    said = {(path, message["title"]): message["message"].split("\n")[0] for path, message in receiver.messages}
    assert said == {
        ("/pharma", "Corvane drug approved"): "Rule approved, corvane: “Corvane drug approved”",
        ("/deals", "Corvane drug approved"): "Rule corvane: “Corvane drug approved”",
        ("/editor", "Corvane drug approved"): "Wire · 1 outlet",
        ("/editor", "Library opens"): "Wire · 1 outlet",
    }
    desk.run(update(2, "Library stays shut", "reversed"))
    assert [path for path, _ in receiver.messages] == ["/editor"]


def test_a_rule_fires_once_in_a_story_however_late(desk, receiver):
    desk.watch(RULES)
    desk.run(decision(1, title="Halden plans a drug"), update(1, "Halden filed it"), update(1, "Halden files papers"))
    assert receiver.titles("pharma") == ["Halden filed it"]
    assert desk.run(update(1, "Drug approved"), decision(1, "duplicate", "Approved")) == ["Update: Drug approved"]


def test_merged_stories_are_one(desk):
    assert desk.run(decision(1), decision(2), merge=("2", "1")) == ["Story 1"]
    assert desk.run(decision(3), merge=("1", "3")) == []
    assert desk.run(update(3, "Denied", "reversed")) == ["Reversal: Denied"]


def test_alerts_wait_for_a_receiver_that_is_down_and_hold_up_no_other(desk, receiver):
    with receiving() as down:
        down.accepts = lambda _: False
        desk.flags["alert"] = [receiver.url(), down.url()]
        assert desk.run(decision(1)) == ["Story 1"]
        assert desk.run(update(1, "Denied", "reversed"), after=HOUR) == ["Reversal: Denied"]
        down.accepts = lambda _: True
        assert desk.run(after=HOUR) == []
        assert down.titles() == ["Story 1", "Reversal: Denied"]


def test_a_message_that_is_always_refused_blocks_no_other_and_is_given_up(desk, receiver, caplog):
    receiver.accepts = lambda message: message["title"] != "Story 1"
    assert desk.run(decision(1), decision(2)) + desk.run(decision(3), after=1) == ["Story 2", "Story 3"]
    desk.run(after=29 * 24 * HOUR)
    assert "gave up on 1 alerts" in caplog.text


def test_a_corrected_url_inherits_what_waited_and_no_secret_is_kept_or_logged(desk, receiver, caplog):
    receiver.accepts = lambda _: False
    desk.flags["alert"] = receiver.url("sesame42?+Key=sesame42").replace("//", "//user:sesame42@")
    with caplog.at_level("DEBUG", "samestory"):
        desk.run(decision(1))
    assert "cannot alert --alert 1 (JSON)" in caplog.text
    files = list(desk.flags["outbox"].iterdir())
    assert not any("sesame42" in text for text in (caplog.text, str(files), *(str(f.read_bytes()) for f in files)))
    receiver.accepts, desk.flags["alert"] = lambda _: True, receiver.url()
    assert desk.run() == ["Story 1"]


def test_with_no_outbox_everything_is_sent_at_the_end_or_the_run_fails(desk, receiver, monkeypatch):
    desk.flags |= {"outbox": None, "alert_digest": "08:00"}
    assert desk.run(decision(1), decision(2)) == ["Digest: 2 alerts"]
    monkeypatch.setattr("time.sleep", lambda _: None)
    receiver.accepts = lambda _: False
    with pytest.raises(DeliveryError, match="1 to --alert 1"):
        desk.run(decision(1))


def test_a_url_may_come_from_a_variable(desk, receiver, monkeypatch):
    desk.watch('[recipients.desk]\nurl = "${DESK_URL}"')
    with pytest.raises(SettingsError, match="desk: its url needs the variable DESK_URL"):
        desk.run()
    monkeypatch.setenv("DESK_URL", receiver.url())
    assert desk.run(decision(1)) == ["Story 1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[recipients.a]\nurl = "nonesuch://sesame42"', "recipient a: Apprise cannot use its URL"),
        ('[recipients.a]\nurl = "http://127.0.0.1/sesame42"', "write json:// for http://"),
        ("[recipients]", "has no recipient"),
        ('[recipients.a]\nurl = URL(a)\n[recipients.b]\nurl = URL(b)\n[rules.r]\nphrases = "x"\nto = "a"', "goes to b"),
    ],
)
def test_recipients_that_could_hear_nothing_are_refused(desk, content, cause):
    desk.watch(content)
    with pytest.raises(SettingsError, match=cause) as refusal:
        desk.run()
    assert "sesame42" not in str(refusal.value)


def test_an_outbox_of_a_later_release_is_refused(desk):
    desk.run()
    with sqlite3.connect(next(desk.flags["outbox"].glob("*.db"))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StateError, match="format 99"):
        desk.run()
