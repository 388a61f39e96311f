"""Index millions of sentences and answer 4,000 queries, beside bm25s. Each system has a process of its own."""

import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import orjson

from benchmarks import tracing_data as sets
from benchmarks.corpora import records
from benchmarks.tracing_peers import BM25, Words
from samestory import Archive, Article

QUERIES, _ARTICLE_SENTENCES, _WARM_UP = 4_000, 20, 50


def scale(data: Path, size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = {}
        for step in (_make, _ours, _bm25s):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                results[step] = pool.submit(step, Path(folder), *[data, size] * (step is _make)).result()
            print(step.__name__[1:], results[step], flush=True)
    for name in ("index_cpu_s", "queries_cpu_s", "peak_gb"):
        print(f"{name}: {results[_ours][name] / results[_bm25s][name]:.2f} of bm25s's")


def _make(folder: Path, data: Path, size: int) -> dict[str, int]:
    """Every real article, then articles of sentences spliced from the halves of two real ones of one corpus.

    Half of the queries are archived sentences with a stretch cut out, and half are real ones that were held back.
    """
    chance, pools, made, real = random.Random(0), [], 0, 0
    asked: list[dict[str, Any]] = []
    with (folder / "archive.jsonl").open("wb") as file:
        for path in sorted((data / "corpus").iterdir()):
            articles = sets.articles(records(path), dated=False)[: size // 50]
            chance.shuffle(articles)
            cut = len(articles) // 20
            held, kept = (list(Words().sentences(part)) for part in (articles[:cut], articles[cut:]))
            file.writelines(article.model_dump_json().encode() + b"\n" for article in articles[cut:])
            pools.append([sentence.text for sentence in kept])
            real += len(kept)
            asked += [{"text": sentence.text} for sentence in chance.choices(held, k=QUERIES // 8)]
            for sentence in chance.choices([s for s in kept if len(s.words) > 10], k=QUERIES // 8):
                fifth = len(sentence.text) // 5
                asked.append({"text": sentence.text[: 2 * fifth] + " " + sentence.text[3 * fifth :], "copied": True})
        while real + made < size:
            (pool,) = chance.choices(pools, list(map(len, pools)))
            pairs = zip(*(chance.choices(pool, k=_ARTICLE_SENTENCES) for _ in range(2)), strict=True)
            text = "\n\n".join(_halves(a)[0] + _halves(b)[1] for a, b in pairs)
            file.write(orjson.dumps({"id": f"made-{made}", "text": text}, option=orjson.OPT_APPEND_NEWLINE))
            made += _ARTICLE_SENTENCES
    (folder / "queries.json").write_bytes(orjson.dumps(asked))
    return {"real_sentences": real, "spliced_sentences": made, "queries": len(asked)}


def _halves(sentence: str) -> tuple[str, str]:
    middle = max(len(sentence) // 2, sentence.find(" ", len(sentence) // 2, len(sentence) // 2 + 12))
    return sentence[:middle], sentence[middle:]


def _ours(folder: Path) -> dict[str, float]:
    asked = orjson.loads((folder / "queries.json").read_bytes())
    with Archive(folder / "warm") as archive:
        archive.add(islice(_archived(folder), _WARM_UP))
        list(archive.trace_many(asked[:_WARM_UP]))
    figures: dict[str, float] = {}
    with Archive(folder / "archive") as archive:
        _timed(figures, "index", lambda: archive.add(_archived(folder)))
    with Archive(folder / "archive") as archive:
        traces = _timed(figures, "queries", lambda: list(archive.trace_many(asked)))
        figures["sentences"] = sum(
            int((sheet.first_term[1:] > sheet.first_term[:-1]).sum()) for sheet, _ in archive.collection.index.segments
        )
    figures["copies_traced"] = sum(bool(t.sources) for t, query in zip(traces, asked, strict=True) if "copied" in query)
    figures["disk_gb"] = round(sum(path.stat().st_size for path in (folder / "archive").iterdir()) / 1e9, 2)
    return figures


def _bm25s(folder: Path) -> dict[str, float]:
    asked = sets.articles(orjson.loads((folder / "queries.json").read_bytes()))
    words = Words()
    few = [sentence.words for sentence in words.sentences(islice(_archived(folder), _WARM_UP))]
    BM25(few, words).best(few, 10)
    figures: dict[str, float] = {}
    index = _timed(figures, "index", lambda: BM25([s.words for s in words.sentences(_archived(folder))], words))
    _timed(figures, "queries", lambda: index.best([s.words for s in words.sentences(asked, whole=True)], 10))
    return figures


def _archived(folder: Path) -> Iterator[Article]:
    with (folder / "archive.jsonl").open("rb") as lines:
        yield from map(Article.model_validate_json, lines)


def _timed(figures: dict[str, float], name: str, work: Callable[[], Any]) -> Any:
    cpu, wall = time.process_time(), time.monotonic()
    result = work()
    figures[f"{name}_cpu_s"] = round(time.process_time() - cpu, 1)
    figures[f"{name}_wall_s"] = round(time.monotonic() - wall, 1)
    figures["peak_gb"] = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, 2)
    return result
