"""`samestory watch`: try watch rules on an archive, and send nothing."""

import logging
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from samestory.cli.options import Flags, configured
from samestory.cli.progress import announce_compiling
from samestory.cli.run import Sources
from samestory.errors import InputError, SettingsError
from samestory.readers import Reading
from samestory.settings import AlertSettings, InputSettings, Settings
from samestory.terminal import inert

log = logging.getLogger(__name__)

_MOST_WARNINGS = 20
_ENGINE = Flags("model", "window", "timezone", "segmenter", "dictionary", "aliases", "entities")


@configured
def watch(
    *,
    rules: Annotated[Path, typer.Argument(metavar="RULES", help="The watch file.")],
    sources: Sources = None,
    every_article: Annotated[
        bool, typer.Option("--all", help="Also list the articles that fire a rule but would send no alert.")
    ] = False,
    settings: Annotated[Settings, _ENGINE],
    inputs: InputSettings,
) -> None:
    """Show what watch rules would have fired on an archive. It sends nothing and changes no state.

    ```
    samestory watch examples/watch.toml examples/news.jsonl
    ```
    """
    if not sources and sys.stdin.isatty():
        raise InputError("name an archive after the watch file, or pipe articles in; see samestory watch --help")
    reading = Reading(sources or [], inputs)
    announce_compiling()
    from samestory.alerts.audience import Audience
    from samestory.alerts.recipients import Recipient
    from samestory.alerts.triage import Story, triage
    from samestory.detector import Detector

    audience = Audience(settings, AlertSettings.of(watch=rules))
    if not audience.file.rules:
        raise SettingsError(f"{rules} has no rule to try: add a table [rules.NAME]")
    of_every_rule = Recipient(url="")
    stories: defaultdict[str, Story] = defaultdict(Story)
    articles, alerts, verdicts = Counter[str](), Counter[str](), Counter[str]()
    with Detector(settings.model_copy(update={"state": None})) as detector:
        for outcomes in detector.stream(reading.batches(settings.batch_size)):
            for outcome in outcomes:
                verdicts[outcome.verdict] += 1
                if outcome.verdict == "rejected" and verdicts["rejected"] <= _MOST_WARNINGS:
                    log.warning("rejected %s", outcome.decision().error)
            decided = [(one.article, orjson.loads(one.json)) for one in outcomes if one.story and not one.replayed]
            for sighting in audience.sight(decided, time.time()):
                if not sighting.citations:
                    continue
                notices = triage(stories[sighting.decision["story"]], sighting, of_every_rule)
                sent = [rule for notice in notices for names, _ in notice["citations"] for rule in names]
                articles.update(rule for citation in sighting.citations for rule in citation.rules)
                alerts.update(sent)
                if sent or every_article:
                    names = ("id", "story", "verdict", "title", "source", "url", "published")
                    line = {name: sighting.decision.get(name) for name in names}
                    _show(line | {"alert": bool(sent), "citations": [one._asdict() for one in sighting.citations]})
    print(f"\n{verdicts.total():,} read, {verdicts['rejected']:,} rejected", file=sys.stderr)
    for name, rule in audience.file.rules.items():
        muted = " (muted)" * bool(rule.muted and not articles[name])
        print(f"{articles[name]:7,} articles {alerts[name]:7,} alerts  {inert(name)}{muted}", file=sys.stderr)
    reading.check()


def _show(line: dict[str, Any]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.buffer.flush()
        return
    heading = (line["published"] or "")[:16].replace("T", " "), line["source"], line["title"]
    print(inert(" · ".join(filter(None, heading))) + "  (no alert)" * (not line["alert"]))
    for citation in line["citations"]:
        print("    " + inert(f"{', '.join(citation['rules'])}: “{citation['passage']}”"))
