"""Rebuild the built-in model from the research data. Its words need the neural extra.

    python -m benchmarks.default_model DATA [PART...]

Later parts rest on earlier ones, so rebuild those that follow a part too. By default, all are rebuilt.
"""

import sys
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from benchmarks.corpora import unlabelled_articles
from benchmarks.curriculum import clue_reader, curriculum, fit_ranker
from benchmarks.entities import fit_default_tagger
from samestory.fitting.words import fit_words

FOLDER = Path(__file__).parents[1] / "samestory" / "default_model"
WORDS = 100_000  # What fits the built-in model's size limit.


def words(data: Path, folder: Path) -> None:
    articles = fit_words(unlabelled_articles(data), folder, distil=True, most_words=WORDS, report=print)
    print(f"Fitted the vocabulary and P-SIF on {articles:,} distinct articles")


def ranker(data: Path, folder: Path) -> None:
    fit_ranker(list(curriculum(clue_reader(folder), data).values())).save(folder)


PARTS = {"words": words, "tagger": fit_default_tagger, "ranker": ranker}


def rebuild(data: Path, parts: list[str]) -> None:
    """The work is done on a copy, so that a failure leaves the model as it was."""
    with TemporaryDirectory(prefix=".", dir=FOLDER.parent) as scratch:
        folder = Path(copytree(FOLDER, scratch, dirs_exist_ok=True))
        before = {file: file.stat().st_mtime_ns for file in folder.iterdir()}
        for name, fit in PARTS.items():
            if name in parts:
                fit(data, folder)
        for file in folder.iterdir():
            if file.stat().st_mtime_ns != before.get(file):
                file.replace(FOLDER / file.name)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not PARTS.keys() >= set(sys.argv[2:]):
        sys.exit(f"{__doc__}The parts are {', '.join(PARTS)}.")
    rebuild(Path(sys.argv[1]), sys.argv[2:] or list(PARTS))
