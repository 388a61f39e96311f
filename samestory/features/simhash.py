"""A weighted 64-bit SimHash (Charikar, 2002) that needs no segmentation, and the bands by which it is looked up."""

import numpy as np

from samestory.features import characters
from samestory.features.batch import Text
from samestory.features.characters import DIGIT, IDEOGRAPH
from samestory.kernels import I32, I64, U8, U32, inner, kernel, mix

# Where each band starts, and where the last ends. Two damaged bits leave one of the three whole.
_BAND_BITS = (0, 21, 42, 64)
BANDS = len(_BAND_BITS) - 1

# A shingle ends at each character and reaches back about one word's worth: 3 Chinese characters or 6 letters.
_BITS_OF_LETTER, _BITS_OF_IDEOGRAPH = 11, 22
# A byte counts to 255, and one more shingle may weigh 4.
_MOST_PENDING = 251
_LOW_BITS = 0x0101010101010101


def simhashes(text: Text) -> I64:
    """By article. Punctuation and spacing do not count; the title and lead count double, and so do digits."""
    characters.learn(text.chars)
    hashes = np.zeros(len(text.first_sentence) - 1, np.int64)
    _simhash(text.chars, text.first_char, text.first_sentence, characters.CLASSES, hashes)
    return hashes


def band_keys(hashes: I64) -> I64:
    """BANDS well-mixed keys for each SimHash. Two that differ in at most two bits always share one."""
    keys = np.empty((len(hashes), BANDS), np.int64)
    _band(hashes, keys)
    return keys


@inner
def beside_band(simhash: int, band: int) -> int:
    """The 16 bits that follow a band. They tell a near copy from the chance neighbours of a large window."""
    return simhash >> _BAND_BITS[(band + 1) % BANDS] & 0xFFFF


@kernel
def _band(hashes: I64, keys: I64) -> None:
    for article in range(len(hashes)):
        for band in range(BANDS):
            start, end = _BAND_BITS[band], _BAND_BITS[band + 1]
            keys[article, band] = mix(hashes[article] >> start & (1 << end - start) - 1, band)


@kernel
def _vote(shingles: I64, doubled: I64, count: int, votes: I64) -> int:
    """Add the shingles' weights to the bits that their hashes set, and return the total weight.

    Eight bits are counted at once, a byte for each, in loops that the compiler vectorises.
    """
    total = 0
    for i in range(count):
        shingles[i] = mix(shingles[i], shingles[i] >> 32)
        total += 1 << doubled[i]
    for lane in range(8):
        packed = np.uint64(0)  # Unsigned, because the top byte reaches the sign bit.
        for i in range(count):
            packed += np.uint64(((shingles[i] >> lane) & _LOW_BITS) << doubled[i])
        for byte in range(8):
            votes[8 * byte + lane] += (np.int64(packed) >> 8 * byte) & 0xFF
    return total


@kernel
def _simhash(chars: U32, first_char: I32, first_sentence: I32, classes: U8, hashes: I64) -> None:
    votes, shingles, doubled = np.zeros(64, np.int64), np.empty(256, np.int64), np.empty(256, np.int64)
    for article in range(len(hashes)):
        title, stop = first_sentence[article], first_sentence[article + 1]
        lead_end, end = first_char[min(title + 2, stop)], first_char[stop]
        shingle, count, pending, total = 0, 0, 0, 0
        for i in range(first_char[title], end):
            char = chars[np.uint32(i)]
            kind = classes[char]
            if kind >= DIGIT:
                shingle = (shingle << (_BITS_OF_IDEOGRAPH if kind >= IDEOGRAPH else _BITS_OF_LETTER)) ^ char
                doublings = (i < lead_end) + (kind == DIGIT)
                shingles[np.uint32(count)], doubled[np.uint32(count)] = shingle, doublings
                count += 1
                pending += 1 << doublings
                if pending > _MOST_PENDING:
                    total += _vote(shingles, doubled, count, votes)
                    count, pending = 0, 0
        total += _vote(shingles, doubled, count, votes)
        for bit in range(64):
            hashes[article] |= (2 * votes[bit] > total) << bit
            votes[bit] = 0
