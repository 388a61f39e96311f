"""The kernel that puts each article's names, subject, action, time and cause together."""

from samestory.features.batch import (
    ACTION,
    CAUSE,
    FALL,
    IDENTIFIER,
    NAME,
    NO_DAY,
    PLACE,
    RISE,
    SUBJECT,
    TIME,
    WORD,
    Claims,
    Figures,
    Mentions,
)
from samestory.features.batch import STOP as STOP_WORD
from samestory.features.facts.claims import IS_PLANNED, find_action, find_cause, find_time, judge
from samestory.features.facts.identifiers import identifier_at
from samestory.features.facts.keys import listed_key
from samestory.features.facts.names import END, FIRST, KEY, KIND, START, STOP, collect_names
from samestory.features.facts.page import Page, hash_letters, inner
from samestory.features.facts.subjects import find_subject
from samestory.features.facts.tagger import LOCATION, ORGANISATION, Heads
from samestory.kernels import I32, I64, U8, U32, kernel

# A token gives at most a name, a place within it and an identifier. The other four roles come once.
MENTIONS_A_TOKEN, MENTIONS_AN_ARTICLE = 3, 4
_FEWEST_INITIALS = 3


@kernel
def find_mentions(
    page: Page,
    stem: I64,
    heads: Heads,
    labels: U8,
    figures: Figures,
    today: I32,
    names: I64,
    initials: U32,
    out: Mentions,
    claims: Claims,
) -> None:
    """`names` and `initials` are room to work in."""
    for article in range(len(today)):
        first, stop, lead, lead_stop = heads.bounds[article]
        out.first_mention[article + 1] = out.first_mention[article]
        in_headline = collect_names(page, heads, labels, first, stop, names, 0)
        count = collect_names(page, heads, labels, lead, lead_stop, names, in_headline)

        subject = find_subject(page, heads, first, stop, names, in_headline)
        claims.named[article] = subject.named
        _add(out, article, SUBJECT, subject.start, subject.end, subject.key)
        for row in range(count):
            _add_name(page, names[row], initials, out, article)
        for side in range(2):
            opening, closing = heads.bounds[article, 2 * side], heads.bounds[article, 2 * side + 1]
            for token in range(opening, closing):
                start, end = identifier_at(page, heads, token, opening, closing)
                if end:
                    _add(out, article, IDENTIFIER, start, end, listed_key(page, start, end))

        judge(page, first, stop, subject.stop, claims, article)
        verb, start, end = find_action(page, heads, first, subject.stop, stop)
        if verb >= 0:
            _add(out, article, ACTION, start, end, page.marks[verb] & (RISE | FALL) or stem[verb])

        planned = claims.stage[article] == IS_PLANNED
        time = find_time(page, first, stop, figures, article, today[article] + 0, planned)
        if time[3] < 2:
            later = find_time(page, lead, lead_stop, figures, article, today[article] + 0, planned)
            time = later if later[3] > time[3] else time
        start, end, day, _ = time
        claims.day[article] = day
        _add(out, article, TIME, start, end, hash_letters(page.chars, start, end) if day == NO_DAY else day)

        start, end = find_cause(page, first, stop)
        if end == 0:
            start, end = find_cause(page, lead, lead_stop)
        _add(out, article, CAUSE, start, end, hash_letters(page.chars, start, end))


@inner
def _add(out: Mentions, article: int, role: int, start: int, end: int, key: int) -> None:
    """Add a mention to the last article, unless it is empty or there already."""
    count = out.first_mention[article + 1]
    for mention in range(out.first_mention[article], count):
        if out.key[mention] == key and out.role[mention] == role:
            return
    if start < end:
        out.role[count], out.start[count], out.end[count], out.key[count] = role, start, end, key
        out.first_mention[article + 1] = count + 1


@inner
def _add_name(page: Page, name: I64, initials: U32, out: Mentions, article: int) -> None:
    _add(out, article, PLACE if name[KIND] == LOCATION else NAME, name[START], name[END], name[KEY])
    if name[KIND] != ORGANISATION or page.alias[name[FIRST]] == name[KEY]:
        return
    # A long name is a second time a NAME under the key of its initials, which another article may use alone.
    count = 0
    for token in range(name[FIRST], name[STOP]):
        if page.kind[token] == WORD and not page.marks[token] & STOP_WORD and page.end[token] - page.start[token] > 1:
            initials[count] = page.chars[page.start[token]]
            count += 1
            if count >= _FEWEST_INITIALS and hash_letters(page.chars, name[START], page.end[token]) == name[KEY]:
                _add(out, article, NAME, name[START], name[END], hash_letters(initials, 0, count))
