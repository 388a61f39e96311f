"""Whether a passage says that an action has happened, or that it is planned, denied or long past."""

import re
import tomllib
from functools import cache
from pathlib import Path

from samestory.features import languages
from samestory.features.batch import DAY, NEGATION, PERIOD, PLANNED, RETRACTION, SPEECH
from samestory.features.facts.lexicon import UNIT_NAMES
from samestory.watch.passages import Batch, Passage, Span, Word
from samestory.watch.rules import Stance

# In tokens: "has not yet been formally approved". A Chinese negation more often belongs to a noun: 未分化癌新药获批.
_NEGATION_REACH, _HAN_NEGATION_REACH = 5, 2
_FAILURE_REACH = 8  # Tokens: 收购红惠医药股权事项终止.
# Companies report an approval or a deal within days. One dated further back than this is background.
_RECENT_DAYS = 45
_YEAR, _MONTH = map(UNIT_NAMES.index, ("year", "month"))
_AGO_REACH = 5  # Tokens: "approved the drug two years ago".
_LOOKBACK = 400  # Characters.


@cache
def listed(name: str) -> re.Pattern[str]:
    """Any word of a list in each language's stances.toml."""
    files = sorted(Path(languages.__file__).parent.glob("*/stances.toml"))
    words = [word.strip() for file in files for word in tomllib.loads(file.read_text("utf-8"))[name].split(",")]
    forms = (rf"\b{word}\b" if word.isascii() else word for word in sorted(filter(None, words), key=len, reverse=True))
    return re.compile(f" ?(?:{'|'.join(forms)})")


def stance(batch: Batch, article: int, passage: Passage, action: Span, asked: str) -> Stance:
    """`asked` is the rule's term. A cue that it spells out itself, as in "not approved", qualifies nothing."""
    text, (start, end) = passage.text, action
    opening, closing = passage.clause(action)
    for turn in _whole(batch, passage, "turn", (opening, start)):
        opening = turn[1]
    before = [word for word in batch.words(passage, (opening, start)) if word.start < start]
    inside = [word for word in batch.words(passage, action) if text[word.start : word.end][:4] not in asked]
    after = [word for word in batch.words(passage, (end, closing)) if word.start >= end][:_FAILURE_REACH]

    if _is_denied(passage, before, inside, after, end):
        return "denied"
    if _is_planned(batch, passage, [*before, *inside], action, (opening, closing)):
        return "planned"
    is_attribute = any(listed("attribute").match(text, at) for at in (end, *(word.end for word in after[:1])))
    context = max(0, start - _LOOKBACK), start
    is_attribute = is_attribute or bool(after and listed("ago").search(text, end, after[:_AGO_REACH][-1].end))
    if is_attribute or _whole(batch, passage, "earlier", context) or _is_dated_back(batch, article, passage, closing):
        return "past"
    return "happened"


def _whole(batch: Batch, passage: Passage, name: str, span: Span) -> list[Span]:
    """The listed words within a span that are words there, and not parts of others."""
    words = batch.words(passage, span)
    starts, ends = {word.start for word in words}, {word.end for word in words}
    found = ((hit.end() - len(hit[0].lstrip()), hit.end()) for hit in listed(name).finditer(passage.text, *span))
    return [(start, end) for start, end in found if start in starts and end in ends]


def _is_denied(passage: Passage, before: list[Word], inside: list[Word], after: list[Word], end: int) -> bool:
    text = passage.text
    for distance, word in enumerate(reversed([*before, *inside]), 1 - len(inside)):
        if word.cue & NEGATION:
            reach = _NEGATION_REACH if text[word.start].isascii() else _HAN_NEGATION_REACH
            governs = listed("sweeping").search(text, word.start, word.end + 1) or listed("passive").match(
                text, word.end
            )
            if distance <= reach or governs:
                return True
    if any(word.cue & RETRACTION for word in [*before, *inside, *after]):
        return True
    failed = after and listed("failure").search(passage.text, end, after[-1].end)
    return bool(failed or listed("refutation").search(passage.text, end, end + _LOOKBACK))


def _is_planned(batch: Batch, passage: Passage, words: list[Word], action: Span, clause: Span) -> bool:
    text, (start, end) = passage.text, action
    for word in words:
        if word.cue & PLANNED and not _is_paper(batch, passage, word, action):
            return True
    # A headline's "Pfizer to buy Seagen".
    if passage.depth == 0 and words and text[words[-1].start : start] == "to " and not words[-1].cue & SPEECH:
        return True
    is_question = text[clause[1] : clause[1] + 1] == "?"
    return bool(
        is_question or _whole(batch, passage, "condition", (clause[0], start)) or listed("sequel").match(text, end)
    )


def _is_paper(batch: Batch, passage: Passage, word: Word, action: Span) -> bool:
    """Whether a cue is the noun of 上市申请获批, and not the verb of 申请上市."""
    if not listed("papers").fullmatch(passage.text, word.start, word.end):
        return False
    return word.start >= action[0] or bool(listed("passive").search(passage.text, word.end, action[1]))


def _is_dated_back(batch: Batch, article: int, passage: Passage, closing: int) -> bool:
    """Whether the latest date up to the end of the action's clause is long before the article's own."""
    today, figures = batch.published(article), batch.facts.figures
    if not today:
        return False
    year = month = day = 0
    for row in batch.figures(passage):
        if figures.start[row] - passage.start >= closing:
            break
        value = int(figures.value[row]) if figures.kind[row] in (DAY, PERIOD) else 0
        if figures.kind[row] == PERIOD and figures.unit[row] == _YEAR:
            year, month, day = value, 0, 0
        elif figures.kind[row] == PERIOD and figures.unit[row] == _MONTH:
            month, day = value, 31
        elif figures.kind[row] == DAY:
            month, day = divmod(value, 100)
    if not month:
        return 0 < year < today.year - (today.month <= 2)
    months = 12 * (today.year - year) + today.month - month if year else today.month - month
    return 30 * months + today.day - day > _RECENT_DAYS
