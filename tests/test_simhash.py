from itertools import combinations, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import Article
from samestory.features.cleaning import clean
from samestory.features.segmenting import to_string, word_hash
from samestory.features.simhash import BANDS, band_keys, simhashes

ALL = 2**64 - 1
quick = settings(max_examples=60, deadline=None, derandomize=True)


def signed(value):
    return (value & ALL) - ((value & ALL) >> 63 << 64)


def splitmix(a, b):
    x = (a * 0x9E3779B97F4A7C15 + b) & ALL
    x = ((x ^ x >> 30) * 0xBF58476D1CE4E5B9) & ALL
    x = ((x ^ x >> 27) * 0x94D049BB133111EB) & ALL
    return signed(x ^ x >> 31)


def plain_simhash(sentences):
    votes, shingle = [0] * 64, 0
    for place, sentence in enumerate(sentences):
        for char in filter(str.isalnum, sentence):
            shingle = signed(shingle << (22 if char >= "一" else 11) ^ ord(char))
            weight = (2 if place < 2 else 1) * (2 if char.isdigit() else 1)
            hashed = splitmix(shingle, shingle >> 32)
            votes = [vote + (weight if hashed >> bit & 1 else -weight) for bit, vote in enumerate(votes)]
    return signed(sum(1 << bit for bit, vote in enumerate(votes) if vote > 0))


def sentences_of(text, article):
    bounds = text.first_char[text.first_sentence[article] : text.first_sentence[article + 1] + 1]
    return [to_string(text.chars[a:b]) for a, b in pairwise(bounds)]


def fingerprint(**fields):
    return int(simhashes(clean([Article(**fields)])[0])[0])


words = st.text("abcxyz 0179,.。港口渡轮沉没", min_size=1, max_size=200)


@quick
@given(st.lists(st.tuples(words, words, st.integers(1, 4)), min_size=1, max_size=3))
def test_the_kernel_equals_a_plain_vote(parts):
    text, _ = clean([Article(title=title, text=body * times) for title, body, times in parts])
    assert simhashes(text).tolist() == [plain_simhash(sentences_of(text, i)) for i in range(len(parts))]


def test_one_repeated_shingle_overflows_no_counter():
    text, _ = clean([Article(title="7" * 900, text="7" * 900)])
    assert simhashes(text).tolist() == [plain_simhash(sentences_of(text, 0))]


def test_spacing_punctuation_and_width_do_not_count():
    assert fingerprint(text="渡轮沉没，3人遇难") == fingerprint(text="渡轮 沉没 ３人遇难！")
    assert fingerprint(text="渡轮沉没，3人遇难") != fingerprint(text="渡轮沉没，7人遇难")


def test_fingerprints_up_to_two_bits_apart_share_a_band():
    flips = [0, *(1 << bit for bit in range(64)), *(1 << a | 1 << b for a, b in combinations(range(64), 2))]
    for start in (0, -1, 0x1234_5678_9ABC_DEF0):
        keys = band_keys(np.array([signed(start ^ flip) for flip in flips]))
        assert (keys == keys[0]).any(axis=1).all()


def test_unrelated_fingerprints_share_no_band():
    keys = band_keys(np.random.default_rng(0).integers(-(2**63), 2**63, 200))
    assert len(np.unique(keys)) == 200 * BANDS


@quick
@given(st.text("abcdefgz09港口渡轮", min_size=1, max_size=30))
def test_a_words_hash_is_the_same_on_every_machine(word):
    value = 0
    for char in word:
        value = ((value ^ ord(char)) * 0x100000001B3 + (value >> 40)) & ALL
    assert word_hash(word) == splitmix(value, len(word))
