"""Move stored state to another model or store by reading its journal again, with every verdict and story as it was."""

from contextlib import closing

import orjson

from samestory import journal
from samestory.article import Arrival, Article, to_article
from samestory.decide import corrections
from samestory.decide.engine import Engine, empty_commit
from samestory.decide.judging import VERDICTS
from samestory.decide.ledger import decision_rows, stored_decisions
from samestory.decide.progress import Progress
from samestory.errors import InputError, StateError
from samestory.features.describing import Describer
from samestory.identity import digest, given_id, story_key
from samestory.model import load_model
from samestory.settings import Settings
from samestory.store.interface import Commit, Page, Store
from samestory.store.opening import open_store


def migrate(old: Settings, new: Settings) -> int:
    """Return the number of articles moved. The old state is only read."""
    model = load_model(new.model)
    with closing(open_store(old, None)) as source, closing(open_store(new, model.id)) as target:
        if target.head().version:
            raise StateError("the state to migrate to is not empty: name a new file or namespace")
        engine = Engine(model, Describer(model, new), target, new)
        progress, moved, relisted = Progress(), 0, dict[int, tuple[int, bytes]]()
        for page in source.pages():
            chapter, version = journal.chapter_of(page), target.head().version
            if not moved:
                progress.count = progress.floor = progress.kept_floor = page.end - len(chapter.entries)
            commit = (
                _refiled(engine, chapter, version, progress)
                if chapter.entries
                else _corrected(engine, chapter, progress)
            )
            copy = Page(version + 1, progress.clock, progress.count, journal.migrated_data(chapter))
            if commit.base != version or progress.count != page.end or not target.commit(commit._replace(page=copy)):
                raise StateError("a state changed during the migration: stop all that write to either, and start again")
            moved += len(chapter.entries)
            relisted |= _relisted(source, chapter)
        version = target.head().version
        if relisted:
            target.commit(
                empty_commit(version, progress)._replace(rows={"decisions": decision_rows(relisted, version)})
            )
    return moved


def _relisted(source: Store, chapter: journal.Chapter) -> dict[int, tuple[int, bytes]]:
    """The decisions that a feed has kept alive by listing their articles again, which the journal does not show."""
    numbers = {digest(Article(**entry.article)): entry.decision["sequence"] for entry in chapter.entries}
    return {key: stored for key, stored in stored_decisions(source, list(numbers)).items() if stored[0] > numbers[key]}


def _refiled(engine: Engine, chapter: journal.Chapter, version: int, progress: Progress) -> Commit:
    batch = engine.describe([Arrival(to_article(entry.article)) for entry in chapter.entries])
    if batch.rejections:
        raise StateError(f"cannot migrate an article: {next(iter(batch.rejections.values())).decision().error}")
    decisions = [entry.decision for entry in chapter.entries]
    given = [(VERDICTS.index(decision["verdict"]), story_key(decision["story"])) for decision in decisions]
    commit = engine.teach(batch, given, version, progress)[1]
    named = {
        batch.digests[i]: (decision["sequence"], orjson.dumps(decision))
        for i, decision in enumerate(decisions)
        if given_id(batch.articles[i])
    }
    return commit._replace(rows={**commit.rows, "decisions": decision_rows(named, version)})


def _corrected(engine: Engine, chapter: journal.Chapter, progress: Progress) -> Commit:
    """A correction of stories that are gone by now stays in the journal and changes nothing else."""
    made = chapter.correction or {}
    try:
        if made["correction"] == "merge":
            return corrections.merge(engine.store, made["story"], made["into"])[1]
        return corrections.split(engine.store, made["article"], made["into"])[1]
    except InputError:
        return empty_commit(engine.store.head().version, progress)
