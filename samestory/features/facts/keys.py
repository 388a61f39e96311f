"""The key that a name's short and full forms share."""

from samestory.features.facts.lexicon import IS_PLACE
from samestory.features.facts.page import (
    DIVISIONS,
    DOSAGES,
    LEGAL_FORMS,
    NAMES,
    OFFICES,
    PREFIXES,
    SPACE,
    TRADES,
    Page,
    ending,
    hash_letters,
    is_han,
    match,
    past_space,
    scramble,
)
from samestory.kernels import inner

_SHORTEST = 2  # No name is cut down to fewer characters.
_LONGEST_ENDING = 24
_LONGEST_TOWN = 4
_FULL_FORM = 4  # 有限公司 and longer endings mark a registered name.


@inner
def listed_key(page: Page, start: int, end: int) -> int:
    """The key of a name in the lists or the alias file, or else a hash of its letters."""
    reach, key, _ = match(page, NAMES, start, end)
    return key if reach == end else hash_letters(page.chars, start, end)


@inner
def _without(page: Page, table: int, start: int, end: int) -> int:
    """The end of a name without its last word, if that is in `table`."""
    end = ending(page, table, max(start + _SHORTEST, end - _LONGEST_ENDING), end)
    while end > start + _SHORTEST and page.chars[end - 1] in (SPACE, ord(","), ord("&")):
        end -= 1
    return end


@inner
def place_key(page: Page, start: int, end: int) -> int:
    if match(page, NAMES, start, end)[0] != end:
        end = _without(page, DIVISIONS, start, end)
    return listed_key(page, start, end)


@inner
def person_key(page: Page, start: int, end: int) -> int:
    """That of the surname, where it is written apart."""
    if match(page, NAMES, start, end)[0] != end:
        end = _without(page, LEGAL_FORMS, start, end)
        for at in range(end - _SHORTEST - 1, start, -1):
            if page.chars[at] in (SPACE, ord("·")):
                return listed_key(page, at + 1, end)
    return listed_key(page, start, end)


@inner
def medicine_key(page: Page, start: int, end: int) -> int:
    """That of the substance, without its salt or form: 盐酸二甲双胍缓释片."""
    if match(page, NAMES, start, end)[0] != end:
        end = _without(page, DOSAGES, start, end)
        while start < match(page, PREFIXES, start, end)[0] <= end - _SHORTEST:
            start = match(page, PREFIXES, start, end)[0]
    return listed_key(page, start, end)


@inner
def short_end(page: Page, start: int, end: int) -> int:
    """Where a firm's name ends without its legal form and its trade: 三星 for 三星电子."""
    while _without(page, LEGAL_FORMS, start, end) < end:
        end = _without(page, LEGAL_FORMS, start, end)
    return _without(page, TRADES, start, end)


@inner
def _office_key(page: Page, start: int, end: int) -> int:
    """One key for 俄外长, 俄罗斯外交部 and "Russia's foreign minister"; that of the place for 俄政府. Else 0."""
    office = ending(page, OFFICES, max(start + 1, end - _LONGEST_ENDING), end)
    if office == end:
        return 0
    code = match(page, OFFICES, office, end)[1]
    office -= page.chars[office - 1] == SPACE
    key = place_key(page, start, ending(page, PREFIXES, max(start + 1, office - 3), office))
    return scramble(key, code) if code else key


@inner
def _past_place(page: Page, start: int, end: int) -> int:
    """Where a registered name goes on after its province or town."""
    reach, _, bits = match(page, NAMES, start, end)
    if not int(bits) & IS_PLACE:
        reach = start
    for at in range(max(reach, start + _SHORTEST), min(start + _LONGEST_TOWN, end)):
        if page.chars[at] in (0x5E02, 0x7701, 0x53BF) and (reach == start or at == reach):  # 市 省 县
            return at + 1
    return reach


@inner
def own_name_start(page: Page, start: int, end: int) -> int:
    """Where a registered Chinese name has the firm's own name, after its town. For any other name, its end."""
    registered = is_han(page.chars[start]) and end - _without(page, LEGAL_FORMS, start, end) >= _FULL_FORM
    return _past_place(page, start, end) if registered else end


@inner
def organisation_key(page: Page, start: int, end: int) -> int:
    """That of the name without its legal form. 山东罗欣药业集团股份有限公司 also loses its province."""
    registered = False
    key = _office_key(page, start, end)
    if key and match(page, NAMES, start, end)[0] != end:
        return key
    while match(page, NAMES, start, end)[0] != end:
        shorter = _without(page, LEGAL_FORMS, start, end)
        if page.chars[end - 1] == ord(")"):
            shorter = end - 1
            while shorter > start + _SHORTEST and page.chars[shorter] != ord("("):
                shorter -= 1
        reach, _, bits = match(page, NAMES, start, shorter)
        if start < shorter < end and not (reach == shorter and int(bits) & IS_PLACE and end - shorter < _FULL_FORM - 1):
            registered, end = registered or end - shorter >= _FULL_FORM, shorter
            continue
        after = past_space(page, match(page, PREFIXES, start, end)[0], end)
        if start < after <= end - _SHORTEST:
            start = after
        elif registered and is_han(page.chars[start]):
            registered, after = False, _past_place(page, start, end)
            if after + _SHORTEST <= end and match(page, TRADES, after, end)[0] != end:
                start = after
            for at in range(end - 1, start + _SHORTEST - 1, -1):
                end = at if page.chars[at] == ord("(") else match(page, TRADES, at, end)[0] or end
        else:
            break
    return listed_key(page, start, end)
