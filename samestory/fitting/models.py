"""Making a model folder from a corpus, labels, or both."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from samestory.article import Article
from samestory.decide import ranker
from samestory.detector import Detector
from samestory.errors import ModelError
from samestory.evaluation.labelled import Labelled
from samestory.features.encoders import EncoderName, opinion
from samestory.features.encoders.neural import DEFAULT_TRANSFORMER, open_transformer
from samestory.features.facts import tagger
from samestory.features.segmenting import Segmenter
from samestory.fitting.ranker import adapt_ranker
from samestory.fitting.words import fit_words
from samestory.model import load_model
from samestory.settings import Settings


class Choices(NamedTuple):
    encoder: EncoderName = "psif"
    distil: bool = False
    from_scratch: bool = False
    cross_encoder: bool = False
    transformer: str = DEFAULT_TRANSFORMER


def fit_model(
    corpus: Iterable[Article] | None,
    labels: Sequence[Labelled],
    folder: Path,
    settings: Settings,
    choices: Choices,
    report: Callable[[str], object] = lambda step: None,
) -> None:
    """What is not fitted comes from `settings.model`. The folder appears only once it is whole."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ModelError(f"{folder} exists, and stored state may need the model in it: name a new folder")
    if choices.cross_encoder:
        open_transformer(choices.transformer)  # To fail before the long steps.
    base = load_model(settings.model).folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fitting-", dir=folder.parent) as scratch:
        draft = Path(scratch) / "model"
        if corpus is None:
            shutil.copytree(
                base, draft, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("*.md", opinion.FILE)
            )
        else:
            fit_words(
                corpus,
                draft,
                segmenter=Segmenter(settings.segmenter, settings.dictionary),
                encoder=choices.encoder,
                distil=choices.distil,
                transformer=choices.transformer,
                base=None if choices.from_scratch else base,
                report=report,
            )
            for name in (tagger.FILE, ranker.FILE):
                shutil.copyfile(base / name, draft / name)
        draft.chmod(0o755)  # The copy of an installed model may be read-only.
        if labels:
            report("Training the ranker" + " and the cross-encoder" * choices.cross_encoder)
            with Detector(settings, model=draft, state=None) as detector:
                adapt_ranker(detector.engine, labels, draft, choices.transformer if choices.cross_encoder else None)
        draft.replace(folder)
