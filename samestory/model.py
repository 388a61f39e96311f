"""A model folder: the vocabulary, the encoder, the name tagger and the ranker."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from xxhash import xxh3_64

from samestory.decide.ranker import Ranker, load_ranker
from samestory.errors import ModelError
from samestory.features.encoders import Encoder, load_encoder
from samestory.features.encoders.opinion import SecondOpinion, load_opinion
from samestory.features.vocabulary import FILE as VOCABULARY_FILE
from samestory.features.vocabulary import Vocabulary

DEFAULT_FOLDER = Path(__file__).with_name("default_model")


@dataclass(frozen=True)
class Model:
    folder: Path
    vocabulary: Vocabulary
    encoder: Encoder
    ranker: Ranker
    second_opinion: SecondOpinion | None = None

    @cached_property
    def id(self) -> str:
        """The hash of the folder's files. Notes do not count."""
        whole = xxh3_64()
        for path in _files(self.folder):
            whole.update(path.read_bytes())
        return whole.hexdigest()


def load_model(folder: Path | None = None) -> Model:
    folder = (folder or DEFAULT_FOLDER).expanduser().resolve()
    if not (folder / VOCABULARY_FILE).is_file():
        raise ModelError(f"{folder} is not a model folder: it has no {VOCABULARY_FILE}. Make one with `samestory fit`.")
    return _load(folder, tuple(path.stat().st_mtime_ns for path in _files(folder)))


def _files(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".md" and path.name[0] != ".")
    return sorted(found)


@lru_cache(2)
def _load(folder: Path, _modified: tuple[int, ...]) -> Model:
    vocabulary = Vocabulary.load(folder)
    return Model(folder, vocabulary, load_encoder(folder, vocabulary), load_ranker(folder), load_opinion(folder))
