"""Each library's way of looking every article up among the earlier ones. Each returns how many it found there."""

import argparse
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import orjson

from benchmarks.speed.harness import WHOLE_WINDOW, clock

Records = Sequence[dict[str, Any]]
PERMUTATIONS, SHINGLE, THRESHOLD, BATCH = 128, 5, 0.5, 256
# SemHash's default model knows only English. This one's token vectors, cut to that model's size, cost the same to use.
_MULTILINGUAL, _DIMENSIONS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 256


def text_of(record: dict[str, Any]) -> str:
    return f"{record.get('title', '')} {record.get('text', '')}"


def shingles(text: str) -> list[str]:
    return [text[i : i + SHINGLE] for i in range(max(1, len(text) - SHINGLE + 1))]


def minhashes(records: Records) -> Iterator[Any]:
    """The generator shares one set of permutations, which is the fastest way in datasketch's docs."""
    from datasketch import MinHash

    encoded = ([shingle.encode() for shingle in set(shingles(text_of(record)))] for record in records)
    return iter(MinHash.generator(encoded, num_perm=PERMUTATIONS))


def datasketch(records: Records, storage_config: dict[str, Any] | None = None) -> int:
    from datasketch import MinHashLSH

    index, found = MinHashLSH(THRESHOLD, PERMUTATIONS, storage_config=storage_config), 0
    for number, sketch in enumerate(minhashes(records)):
        found += bool(index.query(sketch))
        index.insert(b"%d" % number, sketch, check_duplication=False)
    return found


def simhash(records: Records) -> int:
    import jieba
    from simhash import Simhash, SimhashIndex

    jieba.setLogLevel("WARNING")
    logging.getLogger("simhash").setLevel("ERROR")  # It warns of each look-up in a crowded bucket.
    index, found = SimhashIndex([], k=3), 0
    for number, record in enumerate(records):
        fingerprint = Simhash(jieba.lcut(text_of(record)))
        found += bool(index.get_near_dups(fingerprint))
        index.add(str(number), fingerprint)
    return found


def semhash(records: Records) -> int:
    from semhash import SemHash

    return len(SemHash.from_records([*map(text_of, records)], model=_static_model()).self_deduplicate().filtered)


@cache
def _static_model() -> Any:
    from huggingface_hub import hf_hub_download
    from model2vec import StaticModel
    from safetensors import safe_open
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(_MULTILINGUAL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    with safe_open(hf_hub_download(_MULTILINGUAL, "model.safetensors"), "numpy") as weights:
        vectors = weights.get_slice("embeddings.word_embeddings.weight")[: tokenizer.get_vocab_size(), :_DIMENSIONS]
    return StaticModel(vectors, tokenizer, normalize=True)


def rensa(records: Records) -> int:
    from rensa import RMinHash, RMinHashLSH

    index, found = RMinHashLSH(THRESHOLD, PERMUTATIONS, 16), 0
    for number, record in enumerate(records):
        sketch = RMinHash(PERMUTATIONS, 1)
        sketch.update(shingles(text_of(record)))
        found += bool(index.query(sketch))
        index.insert(number, sketch)
    return found


def bands(records: Records) -> int:
    """Our fingerprint and band look-up alone, from raw records: validating and cleaning them is counted."""
    import numpy as np

    from samestory.article import Article, to_article
    from samestory.features.cleaning import clean
    from samestory.features.simhash import BANDS, band_keys, simhashes
    from samestory.store.interface import PAYLOAD_BITS
    from samestory.store.postings import PostingTable

    table, found = PostingTable(), 0
    for start in range(0, len(records), BATCH):
        articles = [made for made in map(to_article, records[start : start + BATCH]) if isinstance(made, Article)]
        keys = band_keys(simhashes(clean(articles)[0])).ravel()
        own = np.repeat(np.arange(start, start + len(articles)), BANDS) << PAYLOAD_BITS
        table.append(keys, own, 0)  # First, so that an article meets the earlier ones of its own batch too.
        entries, first = table.read(keys)
        found += int((entries[first[:-1]] < own).reshape(-1, BANDS).any(axis=1).sum())
    return found


def add(records: Records) -> int:
    with _detector() as detector:
        return sum(detector.add(record).verdict != "new" for record in records)


def add_many(records: Records) -> int:
    with _detector() as detector:
        return sum(decision.verdict != "new" for decision in detector.add_many(records))


def _detector() -> Any:
    from samestory import Detector

    return Detector(window=WHOLE_WINDOW)


CONTENDERS: dict[str, Callable[[Records], int]] = {
    contender.__name__: contender for contender in (datasketch, simhash, semhash, rensa, bands, add, add_many)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=CONTENDERS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rounds", type=int, help="warm up, then print the median seconds of so many rounds")
    arguments = parser.parse_args()
    contender = CONTENDERS[arguments.name]
    with arguments.file.open("rb") as lines:
        records = [orjson.loads(line) for line in lines]
    if not arguments.rounds:
        print(contender(records))
        return
    contender(records[:40])
    seconds = []
    for _ in range(arguments.rounds):
        started = clock()
        contender(records)
        seconds.append(clock() - started)
    print(median(seconds))


if __name__ == "__main__":
    main()
