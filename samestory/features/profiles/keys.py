"""The keys under which an article is filed and by which it looks for earlier ones."""

from math import comb
from typing import NamedTuple

import numpy as np

from samestory.features.batch import IDENTIFIER, SUBJECT
from samestory.features.characters import widen
from samestory.features.profiles import layout as at
from samestory.features.profiles.layout import section, square_of, weight_of, wide
from samestory.features.profiles.packing import Profiles
from samestory.features.simhash import beside_band
from samestory.kernels import I8, I32, I64, U8, Bools, inner, kernel, mix

# Kinds of key. A COPY is shared by identical texts, and a REVISION by the versions of one source's id.
TERM, PAIR, NAME, BAND, NEIGHBOUR, COPY, REVISION = range(7)

# More terms are looked up than filed, because a rewrite ranks the same words in another order.
_TERMS_FILED, _TERMS_SOUGHT = 14, 28
# In a large window most words' lists reach back only a short way. Those of two words together reach far.
# A long article has rarer words to be found by, and its record leaves less room for keys.
_PAIRED_FILED, _PAIRED_IF_LONG, _PAIRED_SOUGHT = 6, 4, 8
_LONG = 500  # Grams.
_MOST_NAMES = 3
# A vector is filed under each pair of its three largest components, and sought under those of its four largest.
_AXES_FILED, _AXES_SOUGHT = 3, 4
_MOST_KEYS = _TERMS_SOUGHT + comb(_PAIRED_SOUGHT, 2) + _MOST_NAMES + comb(_AXES_SOUGHT, 2) + 2


class Keys(NamedTuple):
    key: I64
    kind: U8
    filed: Bools
    # The low 16 bits are filed: a term's weight and tag, a pair's two weights, the signs of a vector's components, or
    # more bits of a SimHash. Above them, a byte each, are the ranks of the terms.
    payload: I32
    first_key: I64  # By article.


def make_keys(profiles: Profiles, vectors: I8, bands: I64, revisions: I64) -> Keys:
    """`revisions` is 0 for an article with no id."""
    room = len(bands) * _MOST_KEYS + bands.size
    keys = Keys(
        np.empty(room, np.int64),
        np.empty(room, np.uint8),
        np.empty(room, np.bool_),
        np.empty(room, np.int32),
        np.zeros(len(bands) + 1, np.int64),
    )
    _make_keys(profiles, vectors, bands, revisions, keys)
    count = keys.first_key[-1]
    return Keys(keys.key[:count], keys.kind[:count], keys.filed[:count], keys.payload[:count], keys.first_key)


@kernel
def _make_keys(profiles: Profiles, vectors: I8, bands: I64, revisions: I64, keys: Keys) -> None:
    axes = np.empty(_AXES_SOUGHT, np.int64)
    for article in range(len(bands)):
        profile = profiles.words[profiles.first_word[article] : profiles.first_word[article + 1]]
        count = keys.first_key[article]
        if len(profile):
            content = wide(profile, at.CONTENT)
            count = _add(keys, count, COPY, content, True, 0)
            if revisions[article]:
                count = _add(keys, count, REVISION, revisions[article], True, 0)
            for band, key in enumerate(bands[article]):
                count = _add(keys, count, BAND, key, True, beside_band(wide(profile, at.SIMHASH), band))
            count = _add_terms(keys, count, profile, content & 0xFF)
            count = _add_names(keys, count, section(profile, at.MENTIONS))
            count = _add_neighbours(keys, count, vectors[article], axes)
        keys.first_key[article + 1] = count


@inner
def _add(keys: Keys, count: int, kind: int, value: int, filed: bool, payload: int) -> int:
    keys.key[count], keys.kind[count], keys.filed[count], keys.payload[count] = mix(value, kind), kind, filed, payload
    return count + 1


@inner
def _add_terms(keys: Keys, count: int, profile: I32, tag: int) -> int:
    """Weights have length 1, so that summed products estimate the cosine. The tag tells copies from look-alikes."""
    terms, square, first = section(profile, at.TERMS), square_of(profile), count
    paired = _PAIRED_FILED if profile[at.LENGTH] < _LONG else _PAIRED_IF_LONG
    for i in range(min(len(terms), _TERMS_SOUGHT)):
        weight = max(1, int(255 * weight_of(terms[i]) / np.sqrt(square)))
        count = _add(keys, count, TERM, terms[i] >> at.TERM_SHIFT, i < _TERMS_FILED, i << 16 | weight << 8 | tag)
    for j in range(1, min(len(terms), _PAIRED_SOUGHT)):
        for i in range(j):
            a, b = (i, j) if terms[i] < terms[j] else (j, i)
            pair = (terms[a] >> at.TERM_SHIFT << 24) + (terms[b] >> at.TERM_SHIFT)
            weights = keys.payload[first + a] & 0xFF00 | keys.payload[first + b] >> 8 & 0xFF
            count = _add(keys, count, PAIR, pair, j < paired, a << 24 | b << 16 | weights)
    return count


@inner
def _add_names(keys: Keys, count: int, mentions: I32) -> int:
    most = count + _MOST_NAMES
    for mention in mentions:
        if count < most and (mention & 7 == SUBJECT or mention & 7 == IDENTIFIER):
            count = _add(keys, count, NAME, mention, True, 0)
    return count


@inner
def _add_neighbours(keys: Keys, count: int, vector: I8, axes: I64) -> int:
    for rank in range(len(axes)):
        axes[rank] = 0
    signs = 0
    for axis in range(len(vector)):
        signs |= (vector[axis] > 0) << axis if axis < 16 else 0
        entry = abs(widen(vector[axis])) << 9 | axis << 1 | (vector[axis] > 0)
        for rank in range(len(axes) if entry > axes[-1] else 0):
            if entry > axes[rank]:
                axes[rank], entry = entry, axes[rank]
    for second in range(1, len(axes) if axes[-1] >> 9 else 0):
        for first in range(second):
            a, b = axes[first] & 511, axes[second] & 511
            count = _add(keys, count, NEIGHBOUR, min(a, b) << 9 | max(a, b), second < _AXES_FILED, signs)
    return count
