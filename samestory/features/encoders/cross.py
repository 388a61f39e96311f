"""A cross-encoder: a transformer that reads two articles together and answers "same event?" and "anything new?".

The lower layers stay as they were pretrained and read each article alone. Only the top ones, which see both, are
trained, so that training takes minutes on a CPU and a model folder holds a small part of the transformer.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samestory.errors import ModelError
from samestory.features.encoders.neural import open_transformer
from samestory.kernels import F32

try:
    import torch
    from torch import Tensor, nn
    from torch.nn.utils import parameters_to_vector, vector_to_parameters
    from torch.nn.utils.rnn import pad_sequence
except ImportError as error:
    raise ModelError(
        f'a cross-encoder needs the neural extra (pip install ".[neural]" in the clone): {error}'
    ) from None

TOP_LAYERS = 3
MAX_PIECES = 96  # Of each article: a title and a lead.
_MAX_CHARACTERS = 10 * MAX_PIECES
_REMEMBERED = 512  # Articles, of 70 kB each.


class Passage(NamedTuple):
    """An article's opening, as the lower layers leave it."""

    pieces: Tensor
    states: Tensor


class LowerLayers:
    def __init__(self, transformer: str) -> None:
        model = open_transformer(transformer)
        self._tokenizer = model.tokenizer
        self._body = model[0].auto_model.requires_grad_(False)
        layers = getattr(getattr(self._body, "encoder", None), "layer", None)
        if layers is None or self._body.config.model_type not in ("bert", "roberta", "xlm-roberta"):
            raise ModelError(f"a cross-encoder is built on a BERT or RoBERTa model, and {transformer} is neither")
        self.width: int = self._body.config.hidden_size
        self.top = layers[-TOP_LAYERS:]
        self._body.encoder.layer = layers[:-TOP_LAYERS]

    def read(self, texts: Sequence[str]) -> list[Passage]:
        openings = [text[:_MAX_CHARACTERS] for text in texts]
        batch = self._tokenizer(openings, truncation=True, max_length=MAX_PIECES, padding=True, return_tensors="pt")
        with torch.no_grad():
            states = self._body(**batch).last_hidden_state
        rows = zip(batch["input_ids"], states, batch["attention_mask"].bool(), strict=True)
        return [Passage(pieces[real], state[real].bfloat16()) for pieces, state, real in rows]


class Judge(nn.Module):  # type: ignore[misc]
    """The top layers and the two heads."""

    def __init__(self, lower: LowerLayers) -> None:
        super().__init__()
        self.layers = deepcopy(lower.top).requires_grad_(True)
        # A piece is told its side, and whether the other side has it too, which few labels would not teach.
        self.marks = nn.Embedding(4, lower.width)
        nn.init.normal_(self.marks.weight, std=0.02)
        self.heads = nn.Sequential(nn.Linear(4 * lower.width + 1, 128), nn.GELU(), nn.Linear(128, 2))

    def forward(self, pairs: Sequence[tuple[Passage, Passage]]) -> Tensor:
        """Two logits for each (earlier, later) pair: one event, and nothing new in the later one."""
        states = pad_sequence([torch.cat([a.states, b.states]) for a, b in pairs], batch_first=True).float()
        marks = pad_sequence(
            [torch.cat([torch.isin(a.pieces, b.pieces), 2 + torch.isin(b.pieces, a.pieces)]) for a, b in pairs],
            batch_first=True,
            padding_value=-1,
        )
        padding = torch.where(marks < 0, -1e4, 0.0)[:, None, None, :]
        states = states + self.marks(marks.clamp(min=0))
        for layer in self.layers:
            states = layer(states, attention_mask=padding)
        a, b = (_mean(states.float(), marks // 2 == side) for side in (0, 1))
        cosine = torch.cosine_similarity(a, b)[:, None]
        # The cosine is scaled up so that one input among hundreds counts from the first step.
        logits: Tensor = self.heads(torch.cat([a + b, b - a, (a - b).abs(), a * b, 20 * (cosine - 0.7)], dim=1))
        return logits.float()


class Panel:
    """The judges of all folds, whose logits are averaged."""

    def __init__(self, transformer: str, weights: NDArray[np.float16]) -> None:
        lower = LowerLayers(transformer)
        self._judges = [Judge(lower).eval() for _ in weights]
        if weights.shape[1:] != weights_of(self._judges[0]).shape:
            raise ModelError(f"{transformer} is no longer the model that this cross-encoder was trained on")
        for judge, row in zip(self._judges, weights, strict=True):
            vector_to_parameters(torch.from_numpy(row).float(), judge.parameters())
        # An article is often asked about several times running: against each candidate, then as a candidate.
        self._read = lru_cache(_REMEMBERED)(lambda text: lower.read([text])[0])

    def ask(self, texts: Sequence[tuple[str, str]]) -> F32:
        """One pair at a time, because padding and the shape of a batch change the last bits."""
        logits = np.zeros((len(texts), 2), np.float32)
        with torch.no_grad():
            for row, (earlier, later) in zip(logits, texts, strict=True):
                pair = [(self._read(earlier[:_MAX_CHARACTERS]), self._read(later[:_MAX_CHARACTERS]))]
                row[:] = torch.cat([judge(pair) for judge in self._judges]).mean(0).numpy()
        return logits.round(2)


def weights_of(judge: Judge) -> NDArray[np.float16]:
    weights: NDArray[np.float16] = parameters_to_vector(judge.parameters()).detach().half().numpy()
    return weights


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    return (states * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True)
