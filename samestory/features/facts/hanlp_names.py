"""HanLP as the finder of names."""

from itertools import pairwise
from typing import Any, Self

import numpy as np

from samestory.errors import SettingsError
from samestory.features.characters import to_string
from samestory.features.facts.heads import Heads
from samestory.features.facts.page import Page
from samestory.features.facts.tagger import LOCATION, ORGANISATION, PERSON
from samestory.kernels import U8

# The tags of MSRA, OntoNotes, CoNLL and PKU. Others, such as dates and sums, are found by rule.
_KINDS = {
    **dict.fromkeys(("organization", "org", "nt"), ORGANISATION),
    **dict.fromkeys(("person", "per", "nr"), PERSON),
    **dict.fromkeys(("location", "loc", "gpe", "ns"), LOCATION),
}


class HanlpNames:
    """Takes a model for named entities, or a multi-task model that has one."""

    def __init__(self, model: Any, task: str | None = None) -> None:
        self._model, self._task = model, task

    @classmethod
    def load(cls, name: str) -> Self:
        try:
            import hanlp
            from hanlp.components.mtl.multi_task_learning import MultiTaskLearning
        except ImportError as error:
            raise SettingsError(f'`entities` needs HanLP ({error}): pip install ".[hanlp]"') from None
        try:
            model = hanlp.load(name, verbose=False, devices=-1)
        except (Exception, SystemExit) as error:  # HanLP has no error class of its own, and exits on some failures.
            raise SettingsError(f"cannot load the HanLP model {name}: {error}") from None
        if isinstance(model, MultiTaskLearning):
            if task := next((task for task in model.tasks if task.startswith("ner")), None):
                return cls(model, task)
        elif "NamedEntityRecognizer" in type(model).__name__:
            return cls(model)
        raise SettingsError(f"the HanLP model {name} does not find named entities")

    def label(self, page: Page, heads: Heads) -> U8:
        labels, shown = np.zeros(len(page.start), np.uint8), to_string(page.shown)
        starts, ends = page.start.tolist(), page.end.tolist()
        # One sentence at a time: padding changes a model's sums, and an article's names must not depend on its batch.
        for first, stop in pairwise(heads.first_token.tolist()):
            words = [shown[starts[token] : ends[token]] for token in range(first, stop)]
            for _, tag, low, high in self._entities(words) if words else ():
                if kind := _KINDS.get(tag.lower()):
                    labels[first + low : first + high], labels[first + low] = 2 * kind, 2 * kind - 1
        return labels

    def _entities(self, words: list[str]) -> Any:
        if self._task is None:
            return self._model([words])[0]
        return self._model([words], tasks=self._task, skip_tasks="tok*")[self._task][0]
