"""What a headline says happened, and why."""

from samestory.features.batch import (
    APPROVED,
    DONE,
    FALL,
    HAN,
    NEGATION,
    PLANNED,
    PUNCTUATION,
    RETRACTION,
    RISE,
    SPEECH,
    STAGES,
    STOP,
    Claims,
)
from samestory.features.facts.heads import LOWER, NOUN, SURNAME, VERB, VERBAL_NOUN, Heads
from samestory.features.facts.page import (
    ABOVE,
    APPROXIMATE,
    AUXILIARY,
    BECAUSE,
    CLAUSE,
    CONSEQUENCE,
    DATED,
    DENIAL,
    EFFECT,
    FIGURE,
    INFINITIVE,
    JOINED,
    MEASURED,
    NAMED,
    RANGE,
    ROUNDUP,
    SETTING,
    SOURCING,
    SUFFIX,
    TITLE,
    UNDER,
    Page,
    clause_stop,
    sign,
)
from samestory.kernels import inner

IS_PLANNED, _IS_APPROVED, _IS_DONE, _IS_DENIED = map(STAGES.index, ("planned", "approved", "done", "denied"))
# In tokens. A first sentence that stands in for a headline goes on to side remarks after this many.
_CLAIM = 32
_NEGATION_REACH = 3  # "not yet been approved"
_LONGEST_PHRASE = 24
_LONGEST_ASIDE, _ANNOUNCEMENT = 8, 4
_CLOSING = tuple(map(ord, "%)”’》\"'"))


@inner
def judge(page: Page, heads: Heads, first: int, stop: int, claims: Claims, article: int) -> None:
    """Set the stage, polarity and direction from the cues of the headline."""
    stage, direction, negated, retracts, verbs = 0, 0, False, False, 0
    negation = first - _NEGATION_REACH - 1
    for token in range(first, min(stop, first + _CLAIM)):
        marks = page.marks[token]
        if marks & CLAUSE:
            negation, verbs = first - _NEGATION_REACH - 1, 0
        quoted = first < token < stop - 2 and sign(page, token - 1) == ord("“")  # A rating: “增持”.
        quoted = quoted and sign(page, token + 1 + (page.marks[token + 1] & JOINED != 0)) == ord("”")
        if marks & (NAMED | JOINED) or quoted:
            continue
        under_negation = token - negation <= _NEGATION_REACH
        if marks & NEGATION:
            negated, negation = True, token
        if marks & (RISE | FALL) and not direction and (not marks & MEASURED or _is_measured(page, token, stop)):
            direction = 1 if marks & RISE else -1
        retracts = retracts or (marks & RETRACTION != 0 and not under_negation)
        if marks & DENIAL and not under_negation:
            stage = _IS_DENIED
        elif marks & APPROVED and stage != _IS_DENIED and stage != IS_PLANNED:
            stage = _IS_DENIED if under_negation else _IS_APPROVED
        elif marks & INFINITIVE:
            ahead = token + 1 < stop and not (_is_nominal(page, heads, token + 1) or _is_moved(page, token + 1, stop))
            if ahead and (page.kind[token] == HAN or (token > first and not verbs)):
                stage = stage or IS_PLANNED
        elif marks & PLANNED:
            stage = stage or IS_PLANNED
        elif marks & DONE and not under_negation:
            stage = stage or _IS_DONE
        verbs += _worth(page, heads, token) > 0 and token > first
    claims.stage[article], claims.direction[article] = stage, direction
    claims.negated[article], claims.retracts[article] = negated, retracts


@inner
def _is_measured(page: Page, token: int, stop: int) -> bool:
    """Whether "up" ends its clause or has a figure, and is not that of "smash up"."""
    return bool(token + 1 == stop or page.marks[token + 1] & (FIGURE | APPROXIMATE | ABOVE) or sign(page, token + 1))


@inner
def _is_nominal(page: Page, heads: Heads, token: int) -> bool:
    marks, part = page.marks[token], heads.part[token]
    if page.kind[token] != HAN:
        return bool(marks & NAMED or not (part in (VERB, VERBAL_NOUN) or marks & AUXILIARY))
    long = page.end[token] - page.start[token] > 1
    return bool(marks & (NAMED | FIGURE) or (long and not marks & (RISE | FALL) and (part == NOUN or part >= SURNAME)))


@inner
def _is_moved(page: Page, first: int, stop: int) -> bool:
    """Whether the words from here on name what is raised or cut, as they do after 将 in 将评级下调至中性."""
    if page.kind[first] != HAN or page.marks[first] & (STOP | RISE | FALL | DATED):
        return False
    for token in range(first + 1, clause_stop(page, first, stop) - 1):
        if page.marks[token] & (RISE | FALL) and page.marks[token + 1] & RANGE:
            return True
    return False


@inner
def is_roundup(page: Page, first: int, lead: int, lead_stop: int, named: bool) -> bool:
    """By a word such as 要闻 that ends the first clause, a headline of three items, or an unnamed numbered list."""
    items, opening = 1, clause_stop(page, first, lead)
    opening = clause_stop(page, opening, lead) if opening < lead and page.marks[opening - 1] & FIGURE else opening
    for token in range(first, lead):
        closes = token + 1 >= opening or page.marks[token + 1] & FIGURE or sign(page, token + 1) != 0
        if token < opening and page.marks[token] & (ROUNDUP | NAMED) == ROUNDUP and closes:
            return True
        items += sign(page, token) == ord(";")
    if lead + 1 < lead_stop and not named:
        one = page.end[lead] == page.start[lead] + 1 and page.chars[page.start[lead]] == ord("1")
        if sign(page, lead) == ord("①") or (one and sign(page, lead + 1) in (ord("、"), ord(")"), ord("."))):
            return True
    return items > 2


@inner
def _phrase_end(page: Page, token: int, stop: int) -> int:
    """The character at which the clause of this token ends, or is cut short."""
    last = min(clause_stop(page, token, stop), token + _LONGEST_PHRASE) - 1
    cut = last + 1 == token + _LONGEST_PHRASE
    while last > token:
        mark = sign(page, last)
        if not ((cut and page.marks[last] & STOP) or (mark and mark not in _CLOSING)):
            break
        last -= 1
    return page.end[last]  # type: ignore[no-any-return]


@inner
def _worth(page: Page, heads: Heads, token: int) -> int:
    """How much a token looks like the main verb."""
    marks, part = page.marks[token], heads.part[token]
    if marks & (NAMED | FIGURE | DATED | JOINED | TITLE) or heads.case[token] != LOWER:
        return 0
    if marks & (SPEECH | PLANNED | AUXILIARY | NEGATION):
        return 1
    if marks & STOP:
        return 0
    if marks & (RISE | FALL | APPROVED | RETRACTION):
        return 4
    if part == VERB:
        return 4 if page.end[token] - page.start[token] > 1 else 3
    return 2 if part == VERBAL_NOUN else 0


@inner
def _past_asides(page: Page, token: int, stop: int) -> int:
    """Skip what stands between a subject and its predicate: a ticker, further subjects, "said,", 截至昨日."""
    while token < stop:
        marks, mark, after = page.marks[token], sign(page, token), clause_stop(page, token, stop)
        if mark in (ord("("), ord("<")):
            limit = min(stop - 1, token + _LONGEST_ASIDE)
            while token < limit and sign(page, token) not in (ord(")"), ord(">")):
                token += 1
        elif mark == ord("、"):
            while token + 1 < stop and page.marks[token + 1] & NAMED:
                token += 1
            token += token + 1 < stop and page.chars[page.start[token + 1]] == ord("等")
        elif after < stop and (
            marks & SOURCING or (marks & (SPEECH | DATED | FIGURE) and _says_nothing(page, token, after))
        ):
            token = after - 1
        elif not (
            (mark and mark not in (ord("“"), ord("《"), ord("$")))
            or (marks & (TITLE | SUFFIX) and not marks & CLAUSE and page.kind[token - 1] != PUNCTUATION)
        ):
            break
        token += 1
    return token


@inner
def _says_nothing(page: Page, first: int, stop: int) -> bool:
    for token in range(first, stop):
        if not page.marks[token] & (SPEECH | DATED | FIGURE | STOP | JOINED) and page.kind[token] != PUNCTUATION:
            return False
    return True


@inner
def find_action(page: Page, heads: Heads, first: int, subject_stop: int, stop: int) -> tuple[int, int, int]:
    """The main verb's token, or -1, and the characters of what is said of the subject."""
    opening = _past_asides(page, subject_stop, stop) if subject_stop > first else first
    opening = opening if opening < stop else first
    if opening >= stop:
        return -1, 0, 0
    verb, best, earliest = -1, 0, -1
    for token in range(opening, clause_stop(page, opening, stop)):
        worth = _worth(page, heads, token)
        earliest = token if earliest < 0 and worth and worth != 2 else earliest
        verb, best = (token, worth) if worth > best else (verb, best)
    joined = page.marks[opening] & NAMED or (page.marks[opening] & (STOP | SETTING | INFINITIVE) == STOP)
    # In "Ada Byrne and Lu Wen sign a deal" the subject's phrase goes on after its name.
    if opening > first and earliest > opening and page.kind[earliest] != HAN and joined:
        opening = earliest - (page.marks[earliest - 1] & INFINITIVE != 0)
    after = clause_stop(page, opening, stop)
    announces = after < stop and after - opening <= _ANNOUNCEMENT and sign(page, after - 1) == ord(":")  # 提议:
    return verb, page.start[opening], _phrase_end(page, after if announces else opening, stop)


@inner
def find_cause(page: Page, first: int, stop: int) -> tuple[int, int]:
    """The characters of the first stated cause; an empty span if there is none."""
    clause = first
    for token in range(first, stop - 1):
        clause = token if page.marks[token] & CLAUSE else clause
        marks = page.marks[token] & (BECAUSE | UNDER | CONSEQUENCE | JOINED | NAMED)
        if marks == BECAUSE:
            after = token + 1
            while after + 1 < stop and page.marks[after] & JOINED:
                after += 1
            end = _phrase_end(page, after, stop)
            if (
                end - page.start[after] > 1
                and not page.marks[after] & (CLAUSE | FIGURE | APPROXIMATE | ABOVE)
                and sign(page, after) != ord(",")
            ):
                return page.start[token], end
        elif marks == UNDER:
            for other in range(token + 2, clause_stop(page, token, stop)):
                if page.marks[other] & EFFECT and not (other == token + 2 and page.marks[token + 1] & STOP):
                    return page.start[token], page.end[other]
        elif marks == CONSEQUENCE and page.start[token] - page.start[clause] > 2:
            last = token - 1
            while last > clause and page.marks[last] & (STOP | DONE | PLANNED | AUXILIARY):
                last -= 1
            return page.start[max(clause, token - _LONGEST_PHRASE)], page.end[last]
    return 0, 0
