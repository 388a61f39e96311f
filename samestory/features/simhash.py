"""A weighted 64-bit SimHash (Charikar, 2002) that needs no segmentation, and the bands by which it is looked up."""

import numpy as np

from samestory.features import characters
from samestory.features.batch import Text
from samestory.features.characters import DIGIT, IDEOGRAPH
from samestory.kernels import I32, I64, U8, U32, kernel, mix

# Each key is 24 of the 64 bits, so among a million articles a key has a chance neighbour one time in seventeen. The
# bytes are chosen so that no two damaged ones spoil every key.
_BAND_BYTES = ((0, 1, 2), (3, 4, 5), (6, 7, 0), (1, 3, 6), (2, 4, 7), (5, 7, 1), (0, 3, 7), (2, 5, 6))
BANDS = len(_BAND_BYTES)
_MASKS = np.array([sum(0xFF << 8 * byte for byte in band) for band in _BAND_BYTES], np.uint64).view(np.int64)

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
    _band(hashes, _MASKS, keys)
    return keys


@kernel
def _band(hashes: I64, masks: I64, keys: I64) -> None:
    for article in range(len(hashes)):
        for band in range(len(masks)):
            keys[article, band] = mix(hashes[article] & masks[band], masks[band])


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
