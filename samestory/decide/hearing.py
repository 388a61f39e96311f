"""One run of the judge: gather the candidates' records and stories, judge, and read the rulings out."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from samestory.decide import explaining
from samestory.decide.judging import NEW, UNDECIDED, VERDICTS, Case, judge
from samestory.decide.ranker import SAME_EVENT
from samestory.decide.records import Names, make_record, names_of, story_of
from samestory.decide.shortlist import shortlist
from samestory.decide.stories import Stories
from samestory.decision import Candidate
from samestory.features.describing import Described
from samestory.features.profiles import layout
from samestory.identity import story_id
from samestory.kernels import I64, Bools, distinct
from samestory.model import Model
from samestory.store.interface import Store

_NO_STACK = np.zeros((0, 3), np.float32)


class Docket(NamedTuple):
    """The articles to judge. They are numbered from `first` on."""

    described: Described
    chosen: I64  # Each one's place in `described`.
    names: list[Names]
    digests: list[int]
    first: int
    shortlisted: bool = True  # If not, even the candidates that cannot matter are judged.
    given: Sequence[tuple[int, int]] = ()  # Verdicts and story keys that are known already.


class Hearing:
    def __init__(self, model: Model, store: Store, docket: Docket, candidates: I64, same_id: Bools) -> None:
        """`candidates` has article numbers, by article and rank, and -1 past the last."""
        numbers = distinct(candidates[(candidates >= 0) & (candidates < docket.first)])
        records = store.rows("records", numbers.tolist()) if len(numbers) else []
        if None in records:  # Another writer has moved the window on, so this hearing's commit will fail anyway.
            numbers = numbers[[record is not None for record in records]]
            candidates, same_id = _kept(
                np.isin(candidates, numbers) | (candidates >= docket.first), candidates, same_id
            )
        self._docket, self._records = docket, list(filter(None, records))

        profiles, earlier_words = docket.described.profiles, np.frombuffer(bytearray().join(self._records), np.int32)
        sizes = np.fromiter(map(len, self._records), np.int64, len(numbers)) // 4
        start = np.concatenate([sizes.cumsum() - sizes, profiles.first_word[docket.chosen]])
        in_batch = candidates - (docket.first - len(numbers))
        places = np.where(candidates < docket.first, numbers.searchsorted(candidates) | candidates >> 63, in_batch)
        kept = shortlist(earlier_words, profiles.words, start, places, same_id) if docket.shortlisted else places >= 0
        self.sequences, places, same_id = _kept(kept, candidates, places, same_id)

        listed = distinct(places[(places >= 0) & (places < len(numbers))])
        keys, given = [story_of(self._records[place]) for place in listed.tolist()], docket.given
        self._stories = stories = Stories(store, [*keys, *(key for _, key in given)])
        own = [key for _, key in given] if given else docket.digests
        story = np.zeros(len(start), np.int64)
        story[listed] = list(map(stories.index.__getitem__, keys))
        story[len(numbers) :] = list(map(stories.opening, own))

        self._case = case = Case(
            earlier_words,
            profiles.words,
            start,
            story,
            stories.table(),
            places,
            same_id,
            np.array([verdict for verdict, _ in given] or [UNDECIDED] * len(own), np.uint8),
            np.full((*candidates.shape, 2), np.nan, np.float32),
            model.second_opinion.stack if model.second_opinion else _NO_STACK,
        )
        longest = max(int(sizes.max(initial=0)), int(np.diff(profiles.first_word).max()))
        self.rulings = judge(case, model.ranker, model.vocabulary.vectors, longest)
        # An opinion can move an article to another story, and so put a later one in doubt.
        while model.second_opinion and (doubtful := np.argwhere(self.rulings.doubtful).tolist()):
            pairs = [(self._names(case.candidates[i, k]).opening, docket.names[i].opening) for i, k in doubtful]
            case.opinions[self.rulings.doubtful] = model.second_opinion.ask(pairs)
            self.rulings = judge(case, model.ranker, model.vocabulary.vectors, longest)
        outlets = profiles.words[case.start[len(sizes) :] + layout.OUTLET].tolist()
        opens = (self.rulings.verdict == NEW).tolist()
        self._outlet_counts = list(map(stories.cover, self.rulings.story[len(sizes) :].tolist(), outlets, opens))

    def _names(self, profile: int) -> Names:
        earlier = len(self._records)
        return names_of(self._records[profile]) if profile < earlier else self._docket.names[profile - earlier]

    def _story_keys(self) -> list[int]:
        return [self._stories.keys[index] for index in self.rulings.story[len(self._records) :].tolist()]

    def judgements(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each decision's fields that go before the article's own, and after them."""
        rulings, docket, earlier = self.rulings, self._docket, len(self._records)
        described, articles = docket.described, np.arange(len(docket.chosen))
        at = articles, rulings.match
        columns = (
            docket.chosen,
            rulings.verdict,
            rulings.story[earlier:],
            rulings.story_size,
            self._case.candidates[at] | rulings.match >> 63,
            rulings.logits[articles, rulings.match, SAME_EVENT],
            rulings.findings[at],
            rulings.clues[at][:, explaining.TOLD],
        )
        rows = zip(docket.names, *(column.tolist() for column in columns), strict=True)
        for i, (names, place, verdict, story, size, other, logit, findings, told) in enumerate(rows):
            match, changes, reasons = None, [], ["no earlier article in the window resembles it"]
            if other >= 0:
                theirs = self._names(other)
                reasons = explaining.reasons(verdict, findings, told, names.subject, theirs.subject)
                if verdict == NEW:
                    reasons.insert(0, f"the nearest earlier article, {theirs.id}, reports another event")
                else:
                    match = {"id": theirs.id, "source": theirs.source, **_scores(logit, told)}
                    if rulings.changes[i, 0, 0]:
                        changes = explaining.worded_changes(rulings.changes[i].tolist(), described.shown.text(place))
            if described.bare[place]:
                reasons.insert(0, explaining.BY_TITLE)
            yield (
                {
                    "id": names.id,
                    "verdict": VERDICTS[verdict],
                    "story": story_id(self._stories.keys[story]),
                    "replayed": False,
                },
                {
                    "match": match,
                    "reasons": reasons,
                    "changes": changes,
                    "story_articles": size,
                    "story_outlets": self._outlet_counts[i],
                    "sequence": docket.first + i,
                    "error": None,
                },
            )

    def openers(self) -> list[int]:
        return np.flatnonzero(self.rulings.verdict == NEW).tolist()

    def rows(self) -> tuple[dict[int, bytes], dict[int, bytes]]:
        """The records and the stories to store."""
        docket, words = self._docket, self._docket.described.profiles.words.data
        starts = self._case.start[len(self._records) :].tolist()
        records = map(make_record, (words[start:] for start in starts), self._story_keys(), docket.names)
        return dict(enumerate(records, docket.first)), self._stories.changed(self.rulings.stories)

    def candidates(self, article: int) -> list[Candidate]:
        """The likeliest first."""
        rulings, found = self.rulings, []
        for rank, profile in enumerate(self._case.candidates[article].tolist()):
            if profile >= 0:
                theirs, told = self._names(profile), rulings.clues[article, rank, explaining.TOLD].tolist()
                verdict = int(rulings.verdict[article]) if rank == rulings.match[article] else NEW
                findings, subject = int(rulings.findings[article, rank]), self._docket.names[article].subject
                candidate = Candidate(
                    int(self.sequences[article, rank]),
                    theirs.id,
                    theirs.source,
                    story_id(self._stories.keys[rulings.story[profile]]),
                    explaining.reasons(verdict, findings, told, subject, theirs.subject),
                    **_scores(float(rulings.logits[article, rank, SAME_EVENT]), told),
                )
                found.append(candidate)
        return sorted(found, key=lambda candidate: -candidate.score)


def _kept(kept: Bools, *columns: Any) -> list[Any]:
    """Each article's kept candidates, closed up. The rest are -1, or for flags whatever was there."""
    rows, order = np.arange(len(kept))[:, None], np.argsort(~kept, axis=1, kind="stable")
    return [(column if column.dtype == np.bool_ else np.where(kept, column, -1))[rows, order] for column in columns]


def _scores(logit: float, told: list[float]) -> dict[str, Any]:
    return {"score": explaining.probability(logit), "hamming": int(told[0]), "cosine": round(min(told[1], 1), 3)}
