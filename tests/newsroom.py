"""Invented news for the engine's tests."""

import random
from datetime import UTC, datetime, timedelta

START = datetime(2024, 3, 4, 9, tzinfo=UTC)

FIRE = {
    "title": "临澄一家具厂凌晨起火",
    "text": "3月9日凌晨，临澄市东港区一家家具厂发生火灾，过火面积约800平方米。"
    "消防部门出动12辆消防车，明火于5时许被扑灭。"
    "事故造成3人受伤，起火原因正在调查。",
}
FERRY = {
    "title": "Ferry runs aground off Port Ansel",
    "text": "A passenger ferry ran aground off Port Ansel in thick fog, leaving 3 injured. Tugs freed the vessel after "
    "nightfall, and the harbour master has opened an inquiry into the pilot's choice of channel.",
}


def edited(article, old, new, **fields):
    assert old in article.get("title", "") + article["text"]
    return {key: v.replace(old, new) if key in ("title", "text") else v for key, v in article.items()} | fields


def at(days=0, **parts):
    return START + timedelta(days=days, **parts)


def _words(chance, count):
    return " ".join("".join(chance.choices("bdfgkmptvz", k=7)) for _ in range(count))


def filler(count, published=None, seed=0):
    """Articles that resemble nothing."""
    chance = random.Random(f"{seed} {published}")
    return [
        {"id": f"{chance.getrandbits(48):x}", "text": f"{_words(chance, 12)}.", "published": published}
        for _ in range(count)
    ]


def busy_stream(count, seed):
    """Weeks of originals, copies, edits, excerpts, revisions, repeats, footers, bad dates and bad records."""
    chance, stream = random.Random(seed), []
    footers = [f"{_words(chance, 8).title()}." for _ in range(3)]
    common = [_words(chance, 1) for _ in range(40)]
    for number in range(count):
        title = f"{_words(chance, 2)} {' '.join(chance.sample(common, 3))}"
        sentences = [
            f"Then {_words(chance, 4)} {chance.choice(common)} {chance.randint(2, 99)} times." for _ in range(3)
        ]
        article = {"title": title, "text": " ".join([f"{title.title()}.", *sentences, *chance.sample(footers, 1)])}
        earlier, kind = chance.choice(stream[-60:] or [article]), chance.random()
        fields = {"id": f"n{number}", "source": chance.choice("abc"), "published": at(hours=number)}
        if "title" not in earlier or kind < 0.4:
            article |= fields
        elif kind < 0.55:
            article = earlier | fields
        elif kind < 0.7:
            article = earlier | fields | {"text": earlier["text"].replace(" times", "7 times", 1)}
        elif kind < 0.78:
            article = earlier | fields | {"text": earlier["text"].rpartition(" Then")[0]}
        elif kind < 0.85:
            article = earlier | {"text": f"{earlier['text']} {sentences[0]}"}
        elif kind < 0.92:
            article = earlier
        elif kind < 0.97:
            article |= fields | {"id": None, "published": chance.choice([None, "0086-01-01", "3102-01-01", at(-900)])}
        else:
            article = {"text": "!?"}
        stream.append(article)
    return stream


def verdicts(decisions):
    return [decision.verdict for decision in decisions]
