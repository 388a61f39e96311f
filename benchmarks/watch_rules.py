"""Precision and recall of watch rules on model-labelled pharma flashes.

    python -m benchmarks.watch_rules DATA [--mistakes PART]

Rule level counts each (article, rule) pair. Article level asks only whether any rule fires on the article. The
baseline is a keyword alert with the same words: the scan, and the exclusions anywhere in the article, unverified.
"""

import argparse
import re
import time
from collections.abc import Mapping, Set
from pathlib import Path

from benchmarks.corpora import LABELS, Record, with_texts
from samestory.alerts.watchfile import read_watch_file
from samestory.article import Article
from samestory.features.describing import Describer
from samestory.model import load_model
from samestory.settings import Settings
from samestory.watch.rules import Rule
from samestory.watch.watcher import Watcher

Hit = tuple[str, str]  # An article's id and a rule.
PARTS = {"tune": "used to tune the rules and their verification", "test": "not tuned on"}


def keyword_hits(rules: Mapping[str, Rule], rows: list[Record], excluding: bool) -> set[Hit]:
    def has(terms: tuple[str, ...], text: str) -> bool:
        return any(re.search("[^，；。]*".join(map(re.escape, term.split("*"))), text) for term in terms)

    return {
        (row["id"], name)
        for row in rows
        for name, rule in rules.items()
        if (text := f"{row['title']}。{row['text']}")
        and all(has(terms, text) for terms in (rule.subjects, rule.actions, rule.places, rule.phrases) if terms)
        and not (excluding and has(rule.exclude + rule.exclude_articles, text))
    }


def scores(found: Set[object], wanted: Set[object]) -> str:
    right = len(found & wanted)
    return " | ".join(f"{right / len(of):.3f} ({right}/{len(of)})" if of else "-" for of in (found, wanted))


def report(method: str, found: set[Hit], wanted: set[Hit]) -> None:
    articles = [{article for article, _ in hits} for hits in (found, wanted)]
    print(f"| {method} | {scores(found, wanted)} | {scores(*articles)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mistakes", choices=list(PARTS), help="list that part's false alarms and misses")
    arguments = parser.parse_args()
    rules = read_watch_file(Path(__file__).with_suffix(".toml")).rules
    watcher = Watcher(rules, Describer(load_model(), Settings.of()))
    for part, use in PARTS.items():
        rows = with_texts(arguments.data, LABELS / "watch" / "zh-flashes" / f"pharma-{part}.jsonl")
        articles = [Article(title=row["title"], text=row["text"], published=row["published"]) for row in rows]
        watcher.cite(articles[:1])
        started = time.process_time()
        cited = watcher.cite(articles)
        rate = len(rows) / (time.process_time() - started)
        quoted = {
            (row["id"], rule): passage
            for row, citations in zip(rows, cited, strict=True)
            for names, passage in citations
            for rule in names
        }
        found, wanted = set(quoted), {(row["id"], rule) for row in rows for rule in row["label"]["rules"]}
        print(f"\n{part}: {len(rows)} articles, {use}; {rate:,.0f} articles a CPU second\n")
        print("| | rule precision | rule recall | article precision | article recall |\n|---|---|---|---|---|")
        report("watch rules", found, wanted)
        report("keywords", keyword_hits(rules, rows, excluding=False), wanted)
        report("keywords and exclusions", keyword_hits(rules, rows, excluding=True), wanted)
        print("\n| rule | precision | recall |\n|---|---|---|")
        for name in rules:
            print(f"| {name} | {scores(*({hit for hit in hits if hit[1] == name} for hits in (found, wanted)))} |")
        if part == arguments.mistakes:
            titles = {row["id"]: row["title"] or row["text"] for row in rows}
            for hit in sorted(found ^ wanted, key=lambda hit: hit[::-1]):
                print("false alarm" if hit in found else "missed", *hit[::-1], quoted.get(hit, titles[hit[0]]))


if __name__ == "__main__":
    main()
