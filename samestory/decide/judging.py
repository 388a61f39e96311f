"""Rank, rule and assign to stories, one article after another, since each may match the one before."""

from typing import NamedTuple

import numpy as np

from samestory.decide import rules
from samestory.decide.changes import CHANGE_WORDS, MOST_CHANGES, find_changes
from samestory.decide.clues.sheet import CLUES, Desk, fill_context, fill_pair, make_desk, open_article
from samestory.decide.ranker import NOTHING_NEW, SAME_EVENT, Ranker, Room, make_room, rank
from samestory.decide.shortlist import profile_at
from samestory.decide.summaries import ARTICLES, REPORTS, SUMMARY_SIZE, add_report
from samestory.features.encoders.opinion import DOUBT
from samestory.kernels import F32, I8, I32, I64, U8, Bools, inner, kernel, slicer

NEW, UPDATE, DUPLICATE, UNDECIDED = range(4)
VERDICTS = ("new", "update", "duplicate")


class Case(NamedTuple):
    """Articles to judge, and those before them. Both are `profiles`: first the earlier ones, then those to judge."""

    earlier_words: I32
    words: I32
    start: I64  # By profile: into the first array for an earlier one, and into the second for one to judge.
    story: I64  # By profile, as an index into `stories`. For one to judge, the story that it would open.
    stories: I32
    candidates: I64  # By article to judge and rank: a profile, or -1.
    same_id: Bools
    given: U8  # By article to judge: a verdict that is known already, with `story` as its story; else UNDECIDED.
    opinions: F32  # By article and rank: a second opinion's two logits, or NaN if it has not been asked.
    stack: F32  # That of the model's SecondOpinion. It has no rows if there is none.


class Rulings(NamedTuple):
    story: I64  # By profile.
    stories: I32
    verdict: U8  # By article, like the next three.
    match: I64  # A rank. For a new story it is that of the nearest candidate, or -1.
    story_size: I64
    changes: I32
    clues: F32  # By article and rank, like the rest.
    logits: F32
    findings: I32
    doubtful: Bools  # A second opinion is wanted and was not there.


def judge(case: Case, ranker: Ranker, word_vectors: I8, longest_profile: int) -> Rulings:
    shape = size, _ = case.candidates.shape
    rulings = Rulings(
        case.story.copy(),
        case.stories.copy(),
        np.empty(size, np.uint8),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros((size, MOST_CHANGES, CHANGE_WORDS), np.int32),
        np.empty((*shape, len(CLUES)), np.float32),
        np.zeros((*shape, 2), np.float32),
        np.zeros(shape, np.int32),
        np.zeros(shape, np.bool_),
    )
    _judge(case, ranker, make_room(ranker), word_vectors, make_desk(longest_profile), rulings)
    return rulings


@slicer
def _profile(case: Case, index: int) -> I32:
    return profile_at(case.earlier_words, case.words, case.start, len(case.given), index)


@kernel
def _judge(case: Case, ranker: Ranker, room: Room, word_vectors: I8, desk: Desk, out: Rulings) -> None:
    stories = np.empty(case.candidates.shape[1], np.int64)
    for article in range(len(case.given)):
        index = len(case.start) - len(case.given) + article
        own, candidates, clues = _profile(case, index), case.candidates[article], out.clues[article]
        open_article(own, desk)
        count = 0
        while count < len(candidates) and candidates[count] >= 0:
            other = _profile(case, candidates[count])
            fill_pair(own, other, word_vectors, desk, clues[count])
            out.findings[article, count] = rules.findings(own, other, clues[count], case.same_id[article, count])
            stories[count] = out.story[candidates[count]]
            count += 1
        for k in range(count):
            logits = out.logits[article, k]
            fill_context(own, desk, clues, stories[:count], k, out.stories[stories[k]])
            rank(ranker, clues[k], room, logits)
            if len(case.stack):
                out.doubtful[article, k] = _revise(logits, case.opinions[article, k], case.stack)
        verdict, match = _verdict(out.logits[article, :count], out.findings[article], candidates, ranker.thresholds)
        if case.given[article] != UNDECIDED:
            verdict = case.given[article]
            for k in range(count - 1, -1, -1):
                match = k if stories[k] == out.story[index] else match
        elif verdict != NEW:
            out.story[index] = stories[match]
        story = out.stories[out.story[index]]
        if verdict == NEW:
            story[ARTICLES] = story[REPORTS] = story[SUMMARY_SIZE] = 0
        elif verdict == UPDATE and match >= 0 and stories[match] == out.story[index]:
            other = _profile(case, candidates[match])
            find_changes(own, other, desk, out.changes[article])
            if story[REPORTS] == 0:
                add_report(story, other)
            add_report(story, own)
        story[ARTICLES] += 1
        out.verdict[article], out.match[article], out.story_size[article] = verdict, match, story[ARTICLES]


@inner
def _revise(logits: F32, opinion: F32, stack: F32) -> bool:
    """Stack the second opinion on the logits that are in doubt. True if it is wanted and has not been asked."""
    for answer in range(2 if logits[SAME_EVENT] > -DOUBT else 0):
        if abs(logits[answer]) < DOUBT:
            if np.isnan(opinion[answer]):
                return True
            logits[answer] = stack[answer, 0] * logits[answer] + stack[answer, 1] * opinion[answer] + stack[answer, 2]
    return False


@inner
def _verdict(logits: F32, findings: I32, candidates: I64, thresholds: F32) -> tuple[int, int]:
    """The verdict and its rank. A revision answers to its latest version; else the best claim wins."""
    verdict, match, strongest = NEW, -1, -np.inf
    latest = -1
    for k in range(len(logits)):
        latest = max(latest, candidates[k]) if findings[k] & rules.REVISION else latest
    for k in range(len(logits)):
        found, same_event = findings[k], logits[k, SAME_EVENT]
        is_same = found & rules.REVISION or (
            not found & rules.ANOTHER_EVENT
            and (found & (rules.COPY | rules.AMENDED) or same_event >= thresholds[SAME_EVENT])
        )
        nothing_new = found & rules.CONTAINED or logits[k, NOTHING_NEW] >= thresholds[NOTHING_NEW]
        is_duplicate = is_same and (found & rules.COPY or (nothing_new and not found & rules.NEVER_DUPLICATE))
        claim = DUPLICATE if is_duplicate else UPDATE if is_same else NEW
        # The ranker's score only breaks ties between like claims. Of exact copies, the best ranked is the earliest.
        strength = 1e4 * (candidates[k] == latest) + 1e3 * claim + (500.0 - k if found & rules.COPY else same_event)
        if strength > strongest:
            verdict, match, strongest = claim, k, strength
    return verdict, match
