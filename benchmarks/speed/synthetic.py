"""As many distinct flashes as are wanted, with the skew of real ones.

Each word is drawn from the running text of real flashes, so it is as common here as there, punctuation included.
Numbers are drawn afresh, and each flash has an invented subject from a long-tailed supply, so that the vocabulary keeps
growing as a real feed's does.
"""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import orjson
import rjieba

_SAMPLED = 20_000  # Flashes whose words are the supply.
_TITLE_WORDS = 10
_BLOCK = 1_000


class Newsroom:
    def __init__(self, corpus: Path, seed: int = 1) -> None:
        with gzip.open(corpus) as lines:
            texts = [orjson.loads(line).get("text", "").rpartition("】")[2] for line in islice(lines, _SAMPLED)]
        cut = [words for words in map(rjieba.cut, texts) if len(words) > 2 * _TITLE_WORDS]
        self._lengths = np.array([len(words) for words in cut])
        self._words = np.array([word for words in cut for word in words], object)
        self._is_number = np.array([word[0].isdigit() for word in self._words])
        self._characters = sorted({c for text in texts for c in text if "一" <= c <= "龥"})
        self._numbers = np.array([f"{number / 100:g}" for number in range(1, 100_000)], object)
        self._random = np.random.default_rng(seed)

    def name(self, number: int) -> str:
        """A company of three characters, the same for the same number."""
        base = len(self._characters)
        scattered = number * 2_654_435_761 % base**3
        return "".join(self._characters[scattered // base**place % base] for place in range(3))

    def flashes(self, count: int) -> Iterator[dict[str, str]]:
        for start in range(0, count, _BLOCK):
            lengths = self._random.choice(self._lengths, min(_BLOCK, count - start)) + _TITLE_WORDS
            drawn = self._random.integers(len(self._words), size=lengths.sum())
            fresh = self._random.choice(self._numbers, len(drawn))
            words = np.where(self._is_number[drawn], fresh, self._words[drawn]).tolist()
            subjects = self._random.zipf(1.1, len(lengths)).tolist()
            end = 0
            for number, (length, subject) in enumerate(zip(lengths.tolist(), subjects, strict=True), start):
                title, body, end = end, end + _TITLE_WORDS, end + length
                name = self.name(subject + 1_000 * (number % 100))  # No one company has over a thousandth of the news.
                yield {
                    "id": f"made-{number}",
                    "title": f"{name}：{''.join(words[title:body])}",
                    "text": f"{name}{''.join(words[body:end])}。",
                    "source": f"outlet-{number % 7}",
                }

    def fillings(self, count: int) -> Iterator[dict[str, str]]:
        """One filing's template, with another company and other figures each time."""
        for number, (low, price, share) in enumerate(self._random.integers(2, 90, (count, 3)).tolist()):
            name = f"{self.name(number)}科技"
            yield {
                "id": f"filled-{number}",
                "title": f"{name}：拟{low}亿元至{2 * low}亿元回购股份",
                "text": f"{name}公告，公司拟以{low}亿元至{2 * low}亿元回购股份，用于员工持股计划或股权激励，"
                f"回购价格不超过{price}元/股，预计占公司总股本的{share / 10}%。回购资金来源为公司自有资金及专项贷款，"
                "回购期限为自董事会审议通过本次回购方案之日起十二个月内。",
                "source": f"outlet-{number % 7}",
            }
