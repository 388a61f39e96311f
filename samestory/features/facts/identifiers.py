"""Codes that tell one product or security from the next: LT-2041, 600276, <WAN>."""

from samestory.features.batch import CODE, NUMBER, WORD
from samestory.features.facts.keys import listed_key
from samestory.features.facts.page import (
    ALIASED,
    DATED,
    EXCHANGES,
    FIGURE,
    Page,
    hash_letters,
    is_capital,
    match,
    sign,
)
from samestory.kernels import inner

_SHORTEST_TICKER, _LONGEST_TICKER = 4, 6


@inner
def code_at(page: Page, token: int, first: int, stop: int) -> tuple[int, int, int]:
    """The characters and key of the code or ticker that ends in this token; an empty span if none does."""
    start, end, kind = page.start[token], page.end[token], page.kind[token]
    if page.marks[token] & (FIGURE | DATED | ALIASED):
        return 0, 0, 0
    before = sign(page, token - 1) if token > first else 0
    after = sign(page, token + 1) if token + 1 < stop else 0
    if kind == CODE:
        if end - start > _LONGEST_TICKER and match(page, EXCHANGES, start, start + 2)[0] == start + 2:
            return start, end, _ticker_key(page, start + 2, end)  # SH600276
        if not is_capital(page, start) and end - start > 6 and page.chars[end - 5] == ord("-"):
            return 0, 0, 0  # mid-1987
        while token > first + 1 and sign(page, token - 1) == ord("-") and page.end[token - 2] + 1 == page.start[token]:
            if page.kind[token - 2] != WORD or not is_capital(page, page.end[token - 2] - 1):
                break
            token -= 2  # PD-L1
        return page.start[token], end, listed_key(page, page.start[token], end)
    if kind == NUMBER and _SHORTEST_TICKER <= end - start <= _LONGEST_TICKER:
        return start, end, _ticker_key(page, start, end)  # Any other number this long is a figure.
    if kind == WORD:
        listed = before == ord(":") and after == ord(")") and token > first + 2 and sign(page, token - 3) == ord("(")
        marked = listed or before == ord("$") or (before == ord("<") and after in (ord(">"), ord(".")))
        if marked and end - start <= _LONGEST_TICKER and is_capital(page, end - 1):
            return start, end, listed_key(page, start, end)
    return 0, 0, 0


@inner
def _ticker_key(page: Page, start: int, end: int) -> int:
    """Hong Kong's 00700 is also written 0700."""
    key = listed_key(page, start, end)
    if key != hash_letters(page.chars, start, end):
        return key
    while start + 1 < end and page.chars[start] == ord("0"):
        start += 1
    return hash_letters(page.chars, start, end)
