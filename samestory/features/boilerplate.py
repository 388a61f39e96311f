"""Sentences at an article's edges, which the stream may show to be boilerplate, and bodies that are not its own."""

from typing import NamedTuple

import numpy as np

from samestory.features.batch import Text
from samestory.features.characters import CLASSES, DIGIT, IDEOGRAPH, widen
from samestory.kernels import I32, I64, U8, U32, Bools, inner, kernel, mix, stir

_HEAD, _TAIL = 1, 3  # Sentences that count as the edges.
_SHORTEST = 10  # In characters.
# A body is stray if it has less than this share of the title's shingles: two Chinese characters, or five letters.
_LEAST_SUPPORT = 0.1
_FEWEST_SHINGLES, _SHORTEST_BODY = 7, 40
_WHOLE_BODY = -1
_SLOTS = 1024


class Edges(NamedTuple):
    key: I64
    sentence: I32  # The one that goes if the key is boilerplate, or _WHOLE_BODY.
    first_edge: I64  # By article.
    content: I64  # By article: the hash of all its cleaned text.
    stray: Bools  # By article: the body has nothing to do with the title.


def find_edges(text: Text) -> Edges:
    size = len(text.first_sentence) - 1
    room = size * (_HEAD + _TAIL + 1)
    edges = Edges(
        np.empty(room, np.int64),
        np.empty(room, np.int32),
        np.zeros(size + 1, np.int64),
        np.empty(size, np.int64),
        np.zeros(size, np.bool_),
    )
    _find_edges(text, CLASSES, edges)
    return edges._replace(key=edges.key[: edges.first_edge[-1]], sentence=edges.sentence[: edges.first_edge[-1]])


def drop_boilerplate(text: Text, edges: Edges, dropped: Bools) -> tuple[Text, list[bool]]:
    """The text without the edges marked in `dropped`, and whether each article lost its whole body.

    Short of that, an article keeps at least one sentence of its body.
    """
    kept, bare = np.ones(len(text.first_char) - 1, np.bool_), [False] * len(edges.stray)
    owners = np.searchsorted(edges.first_edge, np.flatnonzero(dropped), "right") - 1
    for article, sentence in zip(owners.tolist(), edges.sentence[dropped].tolist(), strict=True):
        body = kept[text.first_sentence[article] + 1 : text.first_sentence[article + 1]]
        if sentence == _WHOLE_BODY:
            body[:] = False
            bare[article] = True
        elif len(body) > _HEAD + _TAIL or np.count_nonzero(body) > 1:
            kept[sentence] = False
    lengths = np.diff(text.first_char)
    chars = np.repeat(kept, lengths)
    first_char = np.concatenate([[0], np.cumsum(lengths[kept])]).astype(np.int32)
    first_sentence = np.concatenate([[0], np.cumsum(kept)]).astype(np.int32)[text.first_sentence]
    return Text(text.chars[chars], text.shown[chars], text.offset[chars], first_char, first_sentence), bare


@inner
def _hash(chars: U32) -> int:
    value = 0
    for i in range(len(chars)):  # No step waits for the one before, so the compiler vectorises it.
        term = stir(i << 21, widen(chars[i]))
        value ^= stir(term, term >> 32)
    return mix(value, len(chars))


@inner
def _shingle(previous: int, char: int, kind: int) -> int:
    if kind < DIGIT:
        return 0
    return (previous << 15 ^ char & 0x7FFF if kind >= IDEOGRAPH else previous << 6 ^ char & 0x3F) & 0x3FFFFFFF


@inner
def _is_stray(title: U32, body: U32, classes: U8, table: I32) -> bool:
    for slot in range(_SLOTS):
        table[slot] = 0
    shingle = shingles = 0
    for char in title:
        shingle = _shingle(shingle, widen(char), widen(classes[char]))
        if shingle >> 24:
            shingles += table[shingle * 0x9E3779B1 >> 20 & _SLOTS - 1] == 0
            table[shingle * 0x9E3779B1 >> 20 & _SLOTS - 1] = shingle
    shingle = found = 0
    for char in body:
        shingle = _shingle(shingle, widen(char), widen(classes[char]))
        if shingle and table[shingle * 0x9E3779B1 >> 20 & _SLOTS - 1] == shingle:
            table[shingle * 0x9E3779B1 >> 20 & _SLOTS - 1] = 0
            found += 1
            if found > _LEAST_SUPPORT * shingles:
                return False
    return shingles >= _FEWEST_SHINGLES and len(body) >= _SHORTEST_BODY


@kernel
def _find_edges(text: Text, classes: U8, edges: Edges) -> None:
    chars, first_char, table = text.chars, text.first_char, np.empty(_SLOTS, np.int32)
    count = 0
    for article in range(len(edges.stray)):
        title, stop = text.first_sentence[article], text.first_sentence[article + 1]
        start, body, end = first_char[title], first_char[title + 1], first_char[stop]
        edges.content[article] = _hash(chars[start:end])
        edges.stray[article] = _is_stray(chars[start:body], chars[body:end], classes, table)
        if edges.stray[article]:
            edges.key[count], edges.sentence[count] = ~_hash(chars[body : first_char[title + 2]]), _WHOLE_BODY
            count += 1
        for sentence in range(title + 1, stop if stop - title > 2 else 0):
            words = chars[first_char[sentence] : first_char[sentence + 1]]
            if (sentence <= title + _HEAD or sentence >= stop - _TAIL) and len(words) >= _SHORTEST:
                edges.key[count], edges.sentence[count] = _hash(words), sentence
                count += 1
        edges.first_edge[article + 1] = count
