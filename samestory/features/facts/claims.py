"""What a headline says happened, when, and why."""

from samestory.features.batch import (
    APPROVED,
    DAY,
    DONE,
    FALL,
    NEGATION,
    NO_DAY,
    PERIOD,
    PLANNED,
    PUNCTUATION,
    RETRACTION,
    RISE,
    SPEECH,
    STAGES,
    STOP,
    Claims,
    Figures,
)
from samestory.features.facts.days import resolve_date, resolve_weekday
from samestory.features.facts.figures import YEARS
from samestory.features.facts.lexicon import NEAR_DAY, VAGUE, WEEKDAY
from samestory.features.facts.page import (
    AUXILIARY,
    BECAUSE,
    CALENDAR,
    CONSEQUENCE,
    DATED,
    DENIAL,
    FIGURE,
    INFINITIVE,
    JOINED,
    NAMED,
    ROUNDUP,
    Page,
    inner,
    match,
    opens_clause,
    sign,
)
from samestory.features.facts.tagger import LOWER, VERB, VERBAL_NOUN, Heads

IS_PLANNED, _IS_APPROVED, _IS_DONE, _IS_DENIED = map(STAGES.index, ("planned", "approved", "done", "denied"))
# A first sentence that stands in for a headline goes on to side remarks. Nine headlines in ten are shorter than this.
_CLAIM = 24
_NEGATION_REACH = 3  # "not yet been approved"
_LONGEST_PHRASE = 14


@inner
def judge(page: Page, first: int, stop: int, subject_stop: int, claims: Claims, article: int) -> None:
    """Set the stage, polarity, direction and the rest from the cues of the headline."""
    stage, direction, negated, retracts, roundup, items = 0, 0, False, False, False, 1
    negation = first - _NEGATION_REACH - 1
    for token in range(first, stop):
        marks = page.marks[token]
        roundup = roundup or marks & (ROUNDUP | NAMED) == ROUNDUP
        items += sign(page, token) == ord(";")
        if token >= first + _CLAIM or marks & (NAMED | JOINED):
            continue
        under_negation = token - negation <= _NEGATION_REACH and not opens_clause(page, token)
        if marks & NEGATION:
            negated, negation = True, token
        if marks & (RISE | FALL) and not direction:
            direction = 1 if marks & RISE else -1
        retracts = retracts or (marks & RETRACTION != 0 and not under_negation)
        if marks & DENIAL and not under_negation:
            stage = _IS_DENIED
        elif marks & APPROVED and stage != _IS_DENIED and stage != IS_PLANNED:
            stage = _IS_DENIED if under_negation else _IS_APPROVED
        elif marks & PLANNED or (marks & INFINITIVE and token == subject_stop > first):
            stage = stage or IS_PLANNED
        elif marks & DONE and not under_negation:
            stage = stage or _IS_DONE
    claims.stage[article], claims.direction[article], claims.negated[article] = stage, direction, negated
    claims.retracts[article], claims.roundup[article] = retracts, roundup or items > 2


@inner
def _phrase_end(page: Page, token: int, stop: int) -> int:
    """The character at which the clause of this token ends, or is cut short."""
    last = token
    while last + 1 < min(stop, token + _LONGEST_PHRASE) and not opens_clause(page, last + 1):
        last += 1
    while last > token and (
        page.marks[last] & STOP or sign(page, last) not in (0, ord("%"), ord(")"), ord("”"), ord("》"))
    ):
        last -= 1
    return page.end[last]  # type: ignore[no-any-return]


@inner
def find_action(page: Page, heads: Heads, first: int, subject_stop: int, stop: int) -> tuple[int, int, int]:
    """The main verb's token, or -1, and the characters of its phrase."""
    verb, best = -1, 0
    for token in range(first, stop):
        marks, part = page.marks[token], heads.part[token]
        if marks & (NAMED | FIGURE | DATED | JOINED | STOP | NEGATION) or heads.case[token] != LOWER:
            continue
        if marks & (SPEECH | PLANNED | AUXILIARY):
            worth = 1
        elif part == VERB or marks & (RISE | FALL | APPROVED | RETRACTION):
            worth = 3
        else:
            worth = 2 * (part == VERBAL_NOUN)
        worth = min(worth, 1) if token < subject_stop else worth
        if worth > best:
            verb, best = token, worth
    if verb < 0:
        return -1, 0, 0
    opening = verb
    while opening > first and page.marks[opening - 1] & (NEGATION | PLANNED | DONE):
        opening -= 1
    return verb, page.start[opening], _phrase_end(page, verb, stop)


@inner
def find_cause(page: Page, first: int, stop: int) -> tuple[int, int]:
    """The characters of the first stated cause; an empty span if there is none."""
    clause = first
    for token in range(first, stop - 1):
        clause = token if token > first and opens_clause(page, token) else clause
        marks = page.marks[token] & (BECAUSE | CONSEQUENCE | JOINED | NAMED)
        if marks == BECAUSE:
            after = token + 1
            while after + 1 < stop and page.marks[after] & JOINED:
                after += 1
            end = _phrase_end(page, after, stop)
            if page.kind[after] != PUNCTUATION and end - page.start[after] > 1:
                return page.start[token], end
        elif marks == CONSEQUENCE and page.start[token] - page.start[clause] > 2:
            return page.start[max(clause, token - _LONGEST_PHRASE)], page.end[token - 1]
    return 0, 0


@inner
def find_time(
    page: Page, first: int, stop: int, figures: Figures, article: int, today: int, planned: bool
) -> tuple[int, int, int, int]:
    """The characters of the first time given, its day, and its worth: 2 for a day, 1 for a vaguer time, else 0."""
    start, end, day, worth = 0, 0, NO_DAY, 0
    if first == stop:
        return start, end, day, worth
    for token in range(first, stop):
        if page.marks[token] & (DATED | JOINED | NAMED) == DATED:
            reach, code, amount = match(page, CALENDAR, page.start[token], page.end[stop - 1])
            if code in (NEAR_DAY, WEEKDAY):
                start, end, worth = page.start[token], reach, 2
                if today != NO_DAY:
                    day = today + int(amount) if code == NEAR_DAY else resolve_weekday(int(amount), today, planned)
                break
            if code == VAGUE and worth == 0:
                start, end, worth = page.start[token], reach, 1
    opening = figures.first_figure[article]
    for figure in range(opening, figures.first_figure[article + 1]):
        at, reach = figures.start[figure] + 0, figures.end[figure] + 0
        if at >= page.end[stop - 1] or (worth == 2 and at > end + 1):
            break
        if at >= page.start[first] and figures.kind[figure] == DAY:
            year = 0
            if figure > opening and figures.unit[figure - 1] == YEARS and at - figures.end[figure - 1] <= 1:
                year, at = int(figures.value[figure - 1]), figures.start[figure - 1] + 0
            elif figure + 1 < figures.first_figure[article + 1] and figures.unit[figure + 1] == YEARS:  # noqa: SIM102
                if 0 < figures.start[figure + 1] - reach <= 2 and page.chars[figures.start[figure + 1] - 1] == 0x20:
                    year, reach = int(figures.value[figure + 1]), figures.end[figure + 1] + 0
            date = int(figures.value[figure])
            return at, reach, resolve_date(year, date // 100, date % 100, today), 2
        if at >= page.start[first] and figures.kind[figure] == PERIOD and worth == 0:
            start, end, worth = at, reach, 1
    return start, end, day, worth
