"""Clues from reading the article clause by clause for what the other lacks."""

from math import log1p
from typing import NamedTuple

from samestory.decide.clues.headlines import chance, found_share
from samestory.decide.clues.terms import share
from samestory.features.batch import APPROVED, DONE, FALL, NEGATION, PLANNED, RETRACTION, RISE
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import CLAUSE_WORDS, CUE_BITS, all_grams, in_bloom, role_of, section, zone_of
from samestory.features.profiles.terms import table_size
from samestory.kernels import I32, inner

# What became of a clause. The last three are the other article's but for their stage, direction or negation.
# Above STATUS_BITS is the weight of its new words.
COPIED, REWORDED, NOVEL, RESTAGED, TURNED, REVERSED = range(6)
STATUS_BITS = 3
_CUES = (1 << CUE_BITS) - 1
_PROSE_GRAMS = 12
_FEWEST_GRAMS = 4  # A shorter clause, such as "同比增长", is in many articles by chance.


class NoveltyClues(NamedTuple):
    own_clauses_copied: float
    other_clauses_copied: float
    words_found: float
    order_found: float
    lead_found: float
    missed_mass: float
    lead_missed_mass: float
    names_missed_mass: float
    rare_missed: float
    novel_share: float
    novel_mass: float
    novel_clauses: float
    most_novel_clause: float
    reversed: float
    restaged: float
    length_ratio: float
    lead_copied_mass: float
    early_novel_mass: float
    prose_novel_mass: float  # In clauses too long to be a page's furniture.
    novel_run: float


@inner
def _slot_of(table: I32, clause: int) -> int:
    """The slot of this clause, or the empty one that ends the run of those with its skeleton."""
    slot = (clause >> CUE_BITS) & (len(table) - 1)
    while table[slot] and table[slot] != clause:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inner
def _turn(table: I32, clause: int) -> int:
    """RESTAGED, TURNED or REVERSED if the table has this clause with other cues; else COPIED, for none of them."""
    slot, turn = (clause >> CUE_BITS) & (len(table) - 1), COPIED
    while table[slot]:
        if not (table[slot] ^ clause) >> CUE_BITS:
            mine, theirs = clause & _CUES, table[slot] & _CUES
            refusal = NEGATION | RETRACTION
            opposed = mine & (RISE | FALL) and theirs & (RISE | FALL) and (mine ^ theirs) & (RISE | FALL) == RISE | FALL
            if (mine & refusal != 0) != (theirs & refusal != 0):
                return REVERSED
            if opposed:
                turn = TURNED
            elif theirs & PLANNED and not mine & PLANNED and mine & ~theirs & (APPROVED | DONE):
                turn = RESTAGED
        slot = (slot + 1) & (len(table) - 1)
    return turn


@inner
def novelty_clues(own: I32, other: I32, room: I32, statuses: I32) -> NoveltyClues:
    """Also fills `statuses`, by clause of `own`."""
    clauses, places, grams = section(own, at.CLAUSES), section(own, at.CLAUSE_PLACES), all_grams(own)
    theirs, bloom, luck = section(other, at.CLAUSES), section(other, at.BLOOM), chance(other)
    table = room[: table_size(2 * len(theirs))]
    for slot in range(len(table)):
        table[slot] = 0
    for clause in theirs:
        table[_slot_of(table, clause)] = clause
    copied = copied_grams = whole = order = order_found = lead = rare = reversals = restagings = start = 0
    missed = lead_missed = names_missed = novel_mass = novel = most_novel = 0.0
    lead_copied = early = prose = run = longest_run = 0.0
    for c in range(len(clauses)):
        end = places[CLAUSE_WORDS * c]
        weight = lost = names = rarities = joints = joints_found = 0
        is_copy = clauses[c] >> CUE_BITS != 0 and table[_slot_of(table, clauses[c])] != 0
        for g in range(start, end):
            gram = grams[g]
            idf, straddles = gram >> at.IDF_SHIFT & 15, gram & at.STRADDLES != 0
            absent = not is_copy and not in_bloom(bloom, gram)
            joints, joints_found = joints + straddles, joints_found + (straddles and not absent)
            idf *= not straddles
            weight, lost = weight + idf, lost + idf * absent
            names += idf * absent * (role_of(gram) >= at.AS_NAME)
            rarities += absent and idf >= 9
        new = min(1.0 * weight, lost / (1 - luck))
        status = COPIED if is_copy else NOVEL if 2 * new > weight else REWORDED
        if not is_copy and end - start >= _FEWEST_GRAMS and clauses[c] >> CUE_BITS:
            status = max(status, _turn(table, clauses[c]))
        statuses[c] = int(new) << STATUS_BITS | status
        copied, copied_grams = copied + is_copy, copied_grams + is_copy * (end - start)
        whole, missed, names_missed, rare = whole + weight, missed + new, names_missed + names, rare + rarities
        order, order_found = order + joints, order_found + joints_found
        if zone_of(grams[start]) != at.IN_BODY:
            lead, lead_missed = lead + weight, lead_missed + new
            lead_copied += weight * is_copy * (zone_of(grams[start]) == at.IN_LEAD)
        if status == NOVEL:
            novel_mass, novel, most_novel = novel_mass + weight, novel + 1, max(most_novel, new)
            early += new * (1 - start / len(grams)) ** 2
            prose += new * (end - start >= _PROSE_GRAMS)
        run = run + new if status == NOVEL else run / 2
        longest_run = max(longest_run, run)
        reversals, restagings = reversals + (status >= TURNED), restagings + (status == RESTAGED)
        start = end
    return NoveltyClues(
        share(1.0 * copied_grams, 1.0 * len(grams)),
        min(1.0, share(1.0 * copied, 1.0 * len(theirs))),
        share(whole - missed, 1.0 * whole),
        found_share(1.0 * order_found, 1.0 * order, luck),
        share(lead - lead_missed, 1.0 * lead),
        log1p(missed / 10),
        log1p(lead_missed / 10),
        log1p(names_missed / 10),
        log1p(rare),
        share(novel_mass, 1.0 * whole),
        log1p(novel_mass / 10),
        log1p(novel),
        log1p(most_novel / 10),
        1.0 * min(reversals, 1),
        1.0 * min(restagings, 1),
        max(-3.0, min(3.0, log1p(own[at.LENGTH]) - log1p(other[at.LENGTH]))),
        log1p(lead_copied / 10),
        log1p(early / 10),
        log1p(prose / 10),
        log1p(longest_run / 10),
    )
