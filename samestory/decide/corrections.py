"""A person's merges and splits. Each is one commit, and a chapter of the journal."""

from datetime import UTC, datetime

from samestory import journal
from samestory.decide.engine import empty_commit
from samestory.decide.progress import Progress
from samestory.decide.records import story_of, with_story, word_of
from samestory.decide.stories import Stories
from samestory.decide.summaries import ARTICLES
from samestory.decision import Correction
from samestory.errors import InputError
from samestory.features.profiles.layout import OUTLET
from samestory.identity import split_story_key, story_id, story_key
from samestory.store.interface import Commit, Page, Store


def merge(store: Store, story: str, into: str) -> tuple[Correction, Commit]:
    head = store.head()
    try:
        keys = [story_key(story), story_key(into)]
    except ValueError:
        raise InputError(f"cannot merge {story!r} into {into!r}: a story id is 16 hexadecimal digits") from None
    stories = Stories(store, keys)
    table, (gone, kept) = stories.table(), [stories.index[key] for key in keys]
    for name, index in ((story, gone), (into, kept)):
        if not table[index, ARTICLES]:
            raise InputError(f"there is no story {name} in the window")
    if gone == kept:
        raise InputError(f"{story} and {into} are one story already")
    stories.merge(table, gone, kept)
    story, into = story_id(stories.keys[gone]), story_id(stories.keys[kept])
    commit = empty_commit(head.version, Progress.parse(head.progress))
    correction = Correction(correction="merge", story=story, into=into, made=datetime.now(UTC))
    return correction, commit._replace(rows={"stories": stories.changed(table)})


def split(store: Store, sequence: int, into: str | None = None) -> tuple[Correction, Commit]:
    """`into` is the new story's id, where an older state has chosen it already."""
    head = store.head()
    progress = Progress.parse(head.progress)
    (record,) = store.rows("records", [sequence]) if progress.floor <= sequence < progress.count else [None]
    if not record:
        raise InputError(f"there is no article number {sequence} in the window")
    stories = Stories(store, [story_of(record)])
    old = stories.index[story_of(record)]
    story = story_id(stories.keys[old])
    key = story_key(into) if into else split_story_key(story, sequence, head.version)
    new = stories.opening(key)
    table = stories.table()
    if table[old, ARTICLES] < 2:
        raise InputError(f"article number {sequence} is all there is of story {story}")
    stories.split(table, old, new, word_of(record, OUTLET))
    commit = empty_commit(head.version, progress)
    correction = Correction(
        correction="split", story=story, into=story_id(key), article=sequence, made=datetime.now(UTC)
    )
    rows = {sequence: with_story(record, key)}
    return correction, commit._replace(rows={"records": rows, "stories": stories.changed(table)})


def commit_correction(store: Store, correction: Correction, commit: Commit) -> Correction | None:
    """None if another writer committed meanwhile."""
    progress, data = Progress.parse(commit.progress), journal.correction_data(correction.model_dump(mode="json"))
    page = Page(commit.base + 1, progress.clock, progress.count, data)
    return correction if store.commit(commit._replace(page=page)) else None
