"""HanLP as the finder of names."""

from typing import Any, Self

import numpy as np

from samestory.errors import SettingsError
from samestory.features.batch import Text, Tokens
from samestory.features.characters import to_string
from samestory.features.facts.page import Page
from samestory.features.facts.tagger import Heads, Tagger
from samestory.kernels import U8


class HanlpNames:
    def __init__(self, model: Any) -> None:
        self._model = model

    @classmethod
    def load(cls, name: str, fallback: Tagger) -> Self:
        try:
            import hanlp
        except ImportError:
            raise SettingsError('`entities` needs HanLP: pip install ".[hanlp]"') from None
        return cls(hanlp.load(name))

    def label(self, text: Text, tokens: Tokens, page: Page, heads: Heads) -> U8:
        labels = np.zeros(len(page.start), np.uint8)
        shown = to_string(page.shown)
        words = [shown[start:end] for start, end in zip(page.start.tolist(), page.end.tolist(), strict=True)]
        for first, stop in heads.bounds.reshape(-1, 2).tolist():
            for _, tag, low, high in self._model(words[first:stop]) if first < stop else ():
                if kind := {"O": 1, "P": 2, "L": 3}.get(tag[0]):
                    labels[first + low : first + high], labels[first + low] = 2 * kind, 2 * kind - 1
        return labels
