"""The flat arrays that describe a batch of articles.

An array named `first_x` has one entry more than there are owners: owner i has the x from `first_x[i]` up to
`first_x[i + 1]`.
"""

from typing import NamedTuple

from samestory.kernels import F64, I8, I32, I64, U8, U32, Bools


class Text(NamedTuple):
    """Cleaned text. Each article's first sentence is its title, which is empty if it has none."""

    chars: U32  # Code points for matching: NFKC, simplified, lower case.
    shown: U32  # The same positions for reading: in the article's own case.
    offset: I32  # Each character's position in the original title or text.
    first_char: I32  # By sentence.
    first_sentence: I32  # By article.


# Kinds of token. A CODE mixes letters and digits, as "lt-2041" and "b737" do.
HAN, WORD, NUMBER, CODE, PUNCTUATION = range(5)


class Tokens(NamedTuple):
    """Words, numbers and punctuation marks; no white space."""

    start: I32  # Into Text.chars.
    end: I32
    kind: U8
    exact: I64  # The hash of the token's characters.
    stem: I64  # The hash that its inflections share.
    first_token: I32  # By sentence.


# Roles of a mention. An article has at most one SUBJECT, ACTION, TIME and CAUSE.
SUBJECT, NAME, IDENTIFIER, PLACE, ACTION, TIME, CAUSE = range(7)


class Mentions(NamedTuple):
    """Names and phrases of the title and lead, each key once for each article and role."""

    role: U8
    start: I32  # Into Text.chars.
    end: I32
    key: I64  # Shared by a name's short form, full form and aliases.
    first_mention: I32  # By article.


# Kinds of figure. A DAY's value is 100 x month + day, a CLOCK's is minutes since midnight, and a PERIOD is a year,
# half, quarter or month. An ORDINAL names a thing instead of measuring it: line 4, phase 3, the 11th round.
QUANTITY, DAY, CLOCK, PERIOD, ORDINAL = range(5)


class Figures(NamedTuple):
    """Every number of the whole article, in order. A range is two figures with one unit."""

    kind: U8
    value: F64  # With its scale multiplied in: 1.2亿 is 1.2e8.
    slack: F64  # How far rounding may have moved it: 0.05e8 for 1.2亿, 0 for a plain count.
    unit: I32  # A number under 256 for each normalised unit; 0 for none.
    start: I32  # Into Text.chars, scale and unit included.
    end: I32
    first_figure: I32  # By article.


STAGES = (None, "planned", "approved", "done", "denied")
NO_DAY = -(2**31)


class Claims(NamedTuple):
    """What each article's headline claims, by article."""

    stage: U8  # Into STAGES.
    negated: Bools
    direction: I8  # 1 for a rise, -1 for a fall, else 0.
    retracts: Bools  # It denies, cancels, withdraws or corrects something.
    roundup: Bools  # It lists several unrelated items.
    day: I32  # The event's date in days since 1970, or NO_DAY.
    named: Bools  # The SUBJECT is a name, a place or something traded, rather than common words such as "troops".


# Bits of a token's cue.
NEGATION, RISE, FALL, PLANNED, APPROVED, DONE, RETRACTION, SPEECH, STOP = (1 << bit for bit in range(9))


class FactTable(NamedTuple):
    mentions: Mentions
    figures: Figures
    claims: Claims
    cue: I32  # By token, over the whole article.
    alias: I64  # By token, over the whole article: the key of the listed name that covers it, else 0.
