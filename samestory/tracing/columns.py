"""The evidence on a pair of sentences: ours, of the traced article, and theirs. The scorer is fitted in this order."""

from enum import IntEnum, auto


class Column(IntEnum):
    COVER = 0  # The share of our sentence's weight that theirs has.
    RETURN_COVER = auto()  # The share of theirs that ours has.
    LIKENESS = auto()  # The mean of the F measures of the word view and the character view.
    LETTER_COVER = auto()
    SOFT_COVER = auto()  # With part credit for a word of like meaning.
    SOFT_RETURN_COVER = auto()
    ORDER = auto()  # The longest common subsequence of terms, over the shorter sentence.
    SHARED_WEIGHT = auto()
    FIGURES_SHARED = auto()
    FIGURES_ADDED = auto()  # Our figures that are nowhere near their sentence.
    FIGURES_SWAPPED = auto()  # The same, as far as theirs has figures that ours lacks.
    NAMES_ADDED = auto()  # The weight of our names that are nowhere near their sentence.
    NAMES_SWAPPED = auto()
    ARTICLE_COVER = auto()  # By all that is near their sentence.
    NEIGHBOUR_COVER = auto()  # The same for the better of the sentences beside ours.
    HEADLINE_COVER = auto()  # The same for our headline,
    RETURN_HEADLINE_COVER = auto()  # and for theirs by what is near our sentence.
    TWINS = auto()  # How alike the headlines are, times how surely they have different subjects.

    # Sums over the other sentences that the two articles have alike.
    OTHER_WEIGHT = auto()
    OTHER_FIGURES_SWAPPED = auto()
    OTHER_NAMES_SWAPPED = auto()

    MARGIN = auto()  # Over the best rival: a candidate of another article that is no copy of this one.
    RIVALS = auto()  # Those that are nearly as like ours.

    # The number of days on which our sentence's frame came with other figures, as a market's daily lines do.
    ROUTINE = auto()  # If theirs is of our day.
    STALE = auto()  # If it is older.
    STALE_HEADLINE = auto()  # The same for our headline.


# More of these speaks against a source, and more of any other for one.
AGAINST = frozenset(
    column
    for column in Column
    if column.name.endswith(("ADDED", "SWAPPED")) or column.name.startswith(("TWINS", "RIVALS", "STALE"))
)
