"""Passages as small vectors. A model folder has one encoder, named in its `encoder.json`."""

from importlib import import_module
from pathlib import Path
from typing import Literal, Protocol, get_args

import orjson

from samestory.errors import ModelError
from samestory.features.batch import Text, Tokens
from samestory.features.vocabulary import Vocabulary
from samestory.kernels import I8, I32

FILE = "encoder.json"
MAX_DIM = 128
EncoderName = Literal["psif", "doc2vec", "transformer"]


class Encoder(Protocol):
    @property
    def dim(self) -> int: ...

    def encode(self, text: Text, tokens: Tokens, ids: I32, spans: I32) -> I8:
        """One row of length 127 for each (first sentence, end sentence) of `spans`; zeros for a span without words.

        A row depends on its own span alone, never on the rest of the batch.
        """


def load_encoder(folder: Path, vocabulary: Vocabulary) -> Encoder:
    """Import only the encoder that the folder names."""
    encoder: Encoder = import_module(f"{__name__}.{encoder_name(folder)}").load(folder, vocabulary)
    return encoder


def encoder_name(folder: Path) -> EncoderName:
    try:
        name: EncoderName = orjson.loads((folder / FILE).read_bytes())["encoder"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"cannot read the encoder's name from {folder / FILE}: {error}") from None
    if name not in get_args(EncoderName):
        raise ModelError(f"{folder / FILE} names the encoder {name!r}, not one of {', '.join(get_args(EncoderName))}")
    return name


def choose_encoder(folder: Path, name: EncoderName) -> None:
    (folder / FILE).write_bytes(orjson.dumps({"encoder": name}, option=orjson.OPT_APPEND_NEWLINE))
