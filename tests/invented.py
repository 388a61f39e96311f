"""A small invented corpus with known topics, and a short way to encode texts with a model folder."""

import random
from itertools import product

import numpy as np

from samestory.article import Article
from samestory.features.arrays import unit
from samestory.features.cleaning import clean
from samestory.features.encoders import load_encoder
from samestory.features.segmenting import Segmenter
from samestory.features.vocabulary import Vocabulary

_SYLLABLES = ["".join(letters) for letters in product("bfkmptvz", "aou")]
# Ten topics of forty words. None is English, and none has an ending that the stemmer takes off.
TOPICS = [[f"q{head}{tail}x{last}" for tail in _SYLLABLES[:20] for last in "ao"] for head in _SYLLABLES[:10]]


def corpus(articles):
    chance = random.Random(0)
    return [Article(text=" ".join(chance.choices(TOPICS[i % len(TOPICS)], k=30))) for i in range(articles)]


def half(topic, which):
    """A text on a topic. Its two halves share no word."""
    return " ".join(TOPICS[topic][which::2])


def encode(folder, texts):
    vocabulary = Vocabulary.load(folder)
    text, _ = clean([Article(text=text) for text in texts])
    tokens = Segmenter().tokens(text)
    spans = np.stack([text.first_sentence[:-1], text.first_sentence[1:]], axis=1)
    return load_encoder(folder, vocabulary).encode(text, tokens, vocabulary.ids(tokens), spans)


def cosines(folder, first, *others):
    rows = unit(encode(folder, [first, *others]))
    return rows[1:] @ rows[0]
