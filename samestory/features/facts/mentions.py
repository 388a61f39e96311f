"""The kernel that puts each article's names, subject, action, time and cause together."""

from samestory.features.batch import (
    ACTION,
    CAUSE,
    FALL,
    HAN,
    IDENTIFIER,
    NAME,
    NO_DAY,
    PLACE,
    PUNCTUATION,
    RISE,
    SUBJECT,
    TIME,
    WORD,
    Claims,
    Figures,
    Mentions,
)
from samestory.features.batch import STOP as STOP_WORD
from samestory.features.facts.claims import IS_PLANNED, find_action, find_cause, is_roundup, judge
from samestory.features.facts.heads import LONGEST, NOUN, PARTICLE, Heads, is_cut
from samestory.features.facts.identifiers import code_at
from samestory.features.facts.keys import listed_key, own_name_start, short_end
from samestory.features.facts.labelling import label_addresses, label_firm, label_medicines
from samestory.features.facts.names import END, FIRST, KEY, KIND, START, STOP, collect_names
from samestory.features.facts.page import ALIASED, CUES, JOINED, LISTED_PLACE, Page, hash_letters, is_capital
from samestory.features.facts.subjects import find_subject, past_label
from samestory.features.facts.tagger import LOCATION, MEDICINE, ORGANISATION
from samestory.features.facts.times import TO_THE_DAY, better, find_time, time_in_words
from samestory.kernels import I32, I64, U8, U32, inner, kernel

MOST_MENTIONS = 48  # For one article. A list of the day's risers comes near it.
_FEWEST_INITIALS = 3
_OWN_NAME = (
    2  # In characters. The short form of a registered name nearly always opens with this many, or twice as many.
)


@kernel
def find_mentions(
    page: Page,
    heads: Heads,
    labels: U8,
    whole: Page,
    ends: I32,
    stem: I64,
    figures: Figures,
    today: I32,
    names: I64,
    initials: U32,
    out: Mentions,
    claims: Claims,
    cue: I32,
) -> None:
    """`names` and `initials` are room to work in. `ends` holds the token after each article; it, `stem` and
    `cue` are of the `whole` batch.
    """
    for article in range(len(today)):
        title, lead = heads.first_token[2 * article] + 0, heads.first_token[2 * article + 1] + 0
        stop = heads.first_token[2 * article + 2] + 0
        out.first_mention[article + 1] = out.first_mention[article]
        count, total = 0, 0
        label_firm(page, heads, title, lead, labels)
        for side in range(2):
            opening, closing = (lead, stop) if side else (title, lead)
            label_addresses(page, heads, opening, closing, labels)
            label_medicines(page, heads, opening, closing, labels)
            count, total = total, collect_names(page, heads, labels, opening, closing, names, total)

        first = past_label(page, title, lead)
        subject = find_subject(page, heads, first, lead, names, count, total)
        _add(page, out, article, SUBJECT, subject.start, subject.end, subject.key)
        judge(page, heads, title, lead, claims, article)
        claims.named[article] = subject.named
        claims.roundup[article] = is_roundup(page, title, lead, stop, subject.named and first == title)

        verb, start, end = find_action(page, heads, first, subject.stop, lead)
        key = hash_letters(page.chars, start, end)
        if verb >= 0:
            key = page.marks[verb] & (RISE | FALL) or (
                stem[heads.source[verb]] if page.kind[verb] == WORD else heads.word[verb]
            )
        _add(page, out, article, ACTION, start, end, key)
        planned, day = claims.stage[article] == IS_PLANNED, today[article] + 0
        time = find_time(page, first, lead, figures, article, day, planned)
        if time.worth < TO_THE_DAY:
            time = better(time, find_time(page, lead, stop, figures, article, day, planned))
        if time.worth < TO_THE_DAY and lead < stop and page.kind[lead] != HAN:
            rest = heads.source[stop - 1] + 1
            time = better(time, time_in_words(whole, rest, min(ends[article] + 0, rest + LONGEST), day, planned))
        claims.day[article] = time.day
        key = hash_letters(page.chars, time.start, time.end) if time.day == NO_DAY else time.day
        _add(page, out, article, TIME, time.start, time.end, key)

        start, end = find_cause(page, first, lead)
        if end == 0:
            start, end = find_cause(page, lead, stop)
        _add(page, out, article, CAUSE, start, end, hash_letters(page.chars, start, end))

        for row in range(total):
            _add_name(page, heads, names[row], initials, out, article)
        for token in range(title, stop):
            if page.kind[token] != HAN and page.kind[token] != PUNCTUATION:
                start, end, key = code_at(page, token, title if token < lead else lead, lead if token < lead else stop)
                _add(page, out, article, IDENTIFIER, start, end, key)
            # A name is no cue, and a word that was cut has those of its parts.
            source = heads.source[token]
            cue[source] = (cue[source] if is_cut(heads, token) else 0) | page.marks[token] & CUES


@inner
def _add(page: Page, out: Mentions, article: int, role: int, start: int, end: int, key: int) -> None:
    """Add a mention to the last article, unless it is empty or there already. A subject in CAPITALS is a NAME as
    prose spells it.
    """
    first, count = out.first_mention[article], out.first_mention[article + 1]
    if start >= end or count - first == MOST_MENTIONS:
        return
    for mention in range(first, count):
        if out.key[mention] == key and out.role[mention] == role:
            is_subject = role == NAME and out.start[mention] == out.start[first]
            if is_subject and is_capital(page, out.end[mention] - 1) and not is_capital(page, end - 1):
                out.start[mention], out.end[mention] = start, end
            return
    out.role[count], out.start[count], out.end[count], out.key[count] = role, start, end, key
    out.first_mention[article + 1] = count + 1


@inner
def _add_name(page: Page, heads: Heads, name: I64, initials: U32, out: Mentions, article: int) -> None:
    """An organisation is a NAME again under each key that another article may know it by: a listed name within it,
    its name without its town or trade, and its initials."""
    first, start, end, kind = name[FIRST], name[START], name[END], name[KIND]
    role = PLACE if kind == LOCATION else IDENTIFIER if kind == MEDICINE else NAME
    _add(page, out, article, role, start, end, name[KEY])
    if kind == LOCATION or page.alias[first] == name[KEY]:
        return
    count = 0
    for token in range(first, name[STOP]):
        marks = page.marks[token]
        if marks & (ALIASED | JOINED | LISTED_PLACE) == ALIASED and not (
            token > first and page.marks[token - 1] & LISTED_PLACE
        ):
            _add(page, out, article, NAME, start, end, page.alias[token])
        if (
            kind == ORGANISATION
            and page.kind[token] == WORD
            and not marks & STOP_WORD
            and page.end[token] - page.start[token] > 1
        ):
            initials[count] = page.chars[page.start[token]]
            count += 1
            if count >= _FEWEST_INITIALS and hash_letters(page.chars, start, page.end[token]) == name[KEY]:
                _add(page, out, article, NAME, start, end, hash_letters(initials, 0, count))
    own = own_name_start(page, start, end)
    if kind == ORGANISATION and own + 2 * _OWN_NAME < end:
        _add(page, out, article, NAME, start, end, listed_key(page, own, own + _OWN_NAME))
        _add(page, out, article, NAME, start, end, listed_key(page, own, own + 2 * _OWN_NAME))
    elif kind == ORGANISATION and not page.marks[first] & LISTED_PLACE:
        distinct = (
            page.kind[first] == WORD and not NOUN <= heads.part[first] <= PARTICLE and page.end[first] - start > 2
        )
        _add(
            page,
            out,
            article,
            NAME,
            start,
            end,
            listed_key(page, start, page.end[first] if distinct else short_end(page, start, end)),
        )
