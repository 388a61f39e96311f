"""The table of parts of speech: jieba's for Chinese, and for English what a word's neighbours show."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files

import numpy as np

from samestory.features.facts import heads
from samestory.features.facts.heads import PART_BITS, part_slot
from samestory.features.segmenting import word_hash
from samestory.kernels import U32

_SLOTS = 2**18
_MOST_CHINESE, _MOST_ENGLISH = 165_000, 35_000  # Together they fill three quarters of the table.
_FEWEST_USES = 3
_OPENING = 4000  # Characters.

# By jieba's tag, or else by its first letter.
_JIEBA = {
    **dict.fromkeys(("nr", "nrfg", "nrt"), heads.SURNAME),
    "ns": heads.TOPONYM,
    "nt": heads.INSTITUTION,
    "nz": heads.PROPER,
    "j": heads.EITHER,
    "vn": heads.VERBAL_NOUN,
    "v": heads.VERB,
    **dict.fromkeys("nlsgk", heads.NOUN),
    **dict.fromkeys("abzith", heads.MODIFIER),
    **dict.fromkeys("cdpufryeo", heads.PARTICLE),
    **dict.fromkeys("mq", heads.AMOUNT),
}
_WORD = re.compile(r"[A-Za-z]+(?:['’][a-z]+)?|\S")
_BEFORE_VERB = re.compile("to|will|would|could|should|may|not|he|she|it|they|we|who|which|has|had|was|were|be|been")
_BEFORE_NOUN = re.compile("the|a|an|its|their|his|of|any|no")


def fit_parts(texts: Iterable[str], used: set[int]) -> U32:
    """Of `texts`, the English are read. `used` holds the hashes of Chinese words to keep, however rare."""
    parts = np.zeros(_SLOTS, np.uint32)
    for word, part in (*_english(texts), *_chinese(used)):
        slot, fingerprint = part_slot(parts, word)
        parts[slot] = fingerprint << PART_BITS | part
    return parts


def _chinese(used: set[int]) -> list[tuple[int, int]]:
    entries = []
    for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines():
        spelling, count, tag = line.split()
        if part := _JIEBA.get(tag) or _JIEBA.get(tag[0]):
            word = word_hash(spelling)
            entries.append((word in used, int(count), word, part))
    return [(word, part) for _, _, word, part in sorted(entries, reverse=True)[:_MOST_CHINESE]]


def _english(texts: Iterable[str]) -> Iterator[tuple[int, int]]:
    pairs: Counter[tuple[str, str]] = Counter()
    for text in (text[:_OPENING] for text in texts if not re.search("[\u4e00-\u9fff]", text[:_OPENING])):
        words = _WORD.findall(text.replace("’", "'"))
        pairs.update(itertools.pairwise(words))
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (before, word), count in pairs.items():
        if word.isascii() and word[0].isalpha() and (before.islower() or before == "," or word.islower()):
            seen = uses[word.lower()]
            seen["all"] += count
            if not word.islower():
                seen["capital"] += count
            elif _BEFORE_VERB.fullmatch(before):
                seen["verb"] += count
            elif _BEFORE_NOUN.fullmatch(before):
                seen["noun"] += count
    for word in sorted(uses, key=lambda word: -uses[word]["all"])[:_MOST_ENGLISH]:
        if uses[word]["all"] >= _FEWEST_USES:
            yield word_hash(word), _english_part(word, uses)


def _english_part(word: str, uses: dict[str, Counter[str]]) -> int:
    seen = uses[word]
    if seen["capital"] > 0.9 * seen["all"]:
        return heads.PROPER
    if seen["capital"] > 0.6 * seen["all"]:
        return heads.EITHER
    if word.endswith("ly"):
        return heads.MODIFIER
    verb, noun = seen["verb"], seen["noun"]
    if word.endswith("s") and not word.endswith("ss"):
        # "Buys" is the verb of many a headline and rare in prose, so "buy" speaks for it.
        for base in (word[:-1], word[:-2], word[:-3] + "y"):
            if base in uses and uses[base]["all"] >= _FEWEST_USES:
                verb, noun = verb + uses[base]["verb"] // 2, noun + uses[base]["noun"] // 8
                break
    if verb > 2 * noun or (word.endswith("ed") and verb):
        return heads.VERB
    return heads.VERBAL_NOUN if 4 * verb > noun else heads.NOUN
