"""From articles to all that deciding needs of them. Nothing here reads the state, so any process can do it."""

from collections.abc import Iterable, Sequence, Set
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_64_intdigest

from samestory.article import Article, to_json
from samestory.decision import Decision
from samestory.features.batch import SUBJECT, FactTable, Text, Tokens
from samestory.features.boilerplate import drop_boilerplate, find_edges
from samestory.features.characters import to_string
from samestory.features.cleaning import clean
from samestory.features.developments import development_table
from samestory.features.encoders import Encoder
from samestory.features.facts import FactFinder, report
from samestory.features.profiles import layout
from samestory.features.profiles.keys import Keys, make_keys
from samestory.features.profiles.packing import Profiles, pack
from samestory.features.profiles.units import find_units
from samestory.features.segmenting import Segmenter
from samestory.features.simhash import band_keys, simhashes
from samestory.features.vocabulary import Vocabulary
from samestory.identity import digest, revision_key
from samestory.kernels import I8, I32, U32
from samestory.outlets import outlet
from samestory.settings import Settings

_EPOCH = datetime(1970, 1, 1).toordinal()
_YEARS = range(1900, 2200)  # A date outside them is a fault of the feed, and counts as none.
_OPENING = 80  # Characters of the text that stand in for a missing title.
_TAKEN = frozenset([*Decision.model_fields, "correction"])


class Parts(Protocol):
    """What describing needs of a model."""

    @property
    def folder(self) -> Path: ...
    @property
    def vocabulary(self) -> Vocabulary: ...
    @property
    def encoder(self) -> Encoder: ...


class Shown(NamedTuple):
    """The cleaned texts, which the places in a profile refer to. Few are ever read."""

    chars: U32
    first_char: I32  # By article.

    def text(self, article: int, most: int | None = None) -> str:
        return to_string(self.chars[self.first_char[article] : self.first_char[article + 1]][:most])


class Described(NamedTuple):
    profiles: Profiles
    keys: Keys
    shown: Shown
    digests: list[int]
    edges: list[list[int]]  # The keys of the sentences that may be boilerplate,
    dropped: list[list[int]]  # and those of them that were taken for it.
    bare: list[bool]  # The body was a site's filler, so the title alone is described.
    seconds: list[float | None]  # When each was published, since 1970.
    subjects: list[str]
    fields: list[bytes]  # The decision's fields that depend on the article alone, as a JSON object.

    def followed_by(self, other: "Described") -> "Described":
        parts: Any = zip(self, other, strict=True)
        return Described._make(a + b if isinstance(a, list) else type(a)(*_joined(a, b)) for a, b in parts)


def _joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> list[Any]:
    """Of two tuples of flat arrays, whose last array holds each article's bounds."""
    flat = [np.concatenate(arrays) for arrays in zip(first[:-1], second[:-1], strict=True)]
    return [*flat, np.concatenate([first[-1], first[-1][-1] + second[-1][1:]])]


class Describer:
    def __init__(self, model: Parts, settings: Settings) -> None:
        self._model, self._zone = model, settings.timezone
        self._segmenter = Segmenter(settings.segmenter, settings.dictionary)
        self._facts = FactFinder(model.folder, settings.aliases, settings.entities)

    def read(self, articles: Sequence[Article]) -> tuple[Text, list[str | None], Tokens, I32, FactTable]:
        """The cleaned text, each article's origin, the tokens, their vocabulary ids, and the facts."""
        text, origins = clean(articles)
        days = [_day(self._moment(article)) for article in articles]
        return text, origins, *self._analyse(text, np.array(days, np.int32))

    def describe(self, articles: Sequence[Article], boilerplate: Iterable[Set[int]]) -> Described:
        """`boilerplate` has, for each article, the keys of the edges to leave out."""
        text, origins = clean(articles)
        edges = find_edges(text)
        flat = edges.key.tolist()
        edge_keys = [flat[start:end] for start, end in pairwise(edges.first_edge.tolist())]
        dropped = [[key for key in keys if key in known] for keys, known in zip(edge_keys, boilerplate, strict=False)]
        bare = [False] * len(articles)
        if any(dropped):
            marks = [key in gone for keys, gone in zip(edge_keys, dropped, strict=True) for key in keys]
            text, bare = drop_boilerplate(text, edges, np.array(marks))

        moments = [self._moment(article) for article in articles]
        seconds = [moment.timestamp() if moment else None for moment in moments]
        headers = _headers(articles, moments, seconds)
        tokens, ids, facts = self._analyse(text, headers[:, layout.LOCAL_DAY].copy())
        hashes, vectors = simhashes(text), self._vectors(text, tokens, ids)
        headers[:, layout.CONTENT : layout.MINUTE] = np.stack([edges.content, hashes], 1).view(np.int32)
        headers[:, layout.FLAGS] |= layout.STRAY * edges.stray

        vocabulary = self._model.vocabulary
        units = find_units(text, tokens, ids, vocabulary.idf, vocabulary.rare_idf, facts, development_table())
        profiles = pack(text, tokens, facts, units, headers, vectors.reshape(-1, 2 * vectors.shape[2]).view(np.int32))
        revisions = np.array([revision_key(article) for article in articles], np.int64)
        keys = make_keys(profiles, vectors[:, 1].copy(), band_keys(hashes), revisions)

        whole, shown = to_string(text.shown), Shown(text.shown, text.first_char[text.first_sentence])
        openings = [whole[start : min(end, start + _OPENING + 1)] for start, end in pairwise(shown.first_char.tolist())]
        fields = list(map(_fields, articles, moments, openings, origins, report(text, facts)))
        subjects, digests = _subjects(whole, facts), list(map(digest, articles))
        return Described(profiles, keys, shown, digests, edge_keys, dropped, bare, seconds, subjects, fields)

    def _analyse(self, text: Text, days: I32) -> tuple[Tokens, I32, FactTable]:
        tokens = self._segmenter.tokens(text)
        return tokens, self._model.vocabulary.ids(tokens), self._facts.find(text, tokens, days)

    def _moment(self, article: Article) -> datetime | None:
        moment = article.published
        if moment is None or moment.year not in _YEARS:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)

    def _vectors(self, text: Text, tokens: Tokens, ids: I32) -> I8:
        """For each article, of its headline and of all of it, padded to whole words."""
        title, stop = text.first_sentence[:-1], text.first_sentence[1:]
        spans = np.empty((len(title), 4), np.int32)
        spans[:, 0] = spans[:, 2] = title
        spans[:, 1] = np.minimum(title + 1 + (text.first_char[title] == text.first_char[title + 1]), stop)
        spans[:, 3] = stop
        vectors = self._model.encoder.encode(text, tokens, ids, spans.reshape(-1, 2))
        vectors = vectors.reshape(-1, 2, vectors.shape[1])
        padding = -vectors.shape[2] % 4
        return np.pad(vectors, [(0, 0), (0, 0), (0, padding)]) if padding else vectors


def _day(moment: datetime | None) -> int:
    return moment.toordinal() - _EPOCH if moment else layout.UNDATED


def _headers(articles: Sequence[Article], moments: list[datetime | None], seconds: list[float | None]) -> I32:
    headers = np.zeros((len(articles), layout.SECTIONS), np.int32)
    headers[:, layout.MINUTE] = [layout.UNDATED if second is None else second // 60 for second in seconds]
    headers[:, layout.LOCAL_DAY] = list(map(_day, moments))
    headers[:, layout.FLAGS] = [0 if not at or at.hour or at.minute or at.second else layout.DAY_ONLY for at in moments]
    headers[:, layout.OUTLET] = [outlet_key(article.source, article.url) for article in articles]
    return headers


def outlet_key(source: str | None, url: str | None) -> int:
    """0 where the outlet is unknown."""
    name = outlet(source, url)
    return xxh3_64_intdigest(name.encode()) >> 33 | 1 if name else 0


def _subjects(shown: str, facts: FactTable) -> list[str]:
    mentions = facts.mentions
    subjects = [""] * (len(mentions.first_mention) - 1)
    chosen = np.flatnonzero(mentions.role == SUBJECT)
    owners = np.searchsorted(mentions.first_mention, chosen, "right") - 1
    starts, ends = mentions.start[chosen].tolist(), mentions.end[chosen].tolist()
    for owner, start, end in zip(owners.tolist(), starts, ends, strict=True):
        subjects[owner] = shown[start:end][:_OPENING]
    return subjects


def _fields(article: Article, moment: datetime | None, shown: str, origin: str | None, facts: dict[str, Any]) -> bytes:
    fields = {
        "title": article.title or shown[:_OPENING] + "…" * (len(shown) > _OPENING),
        "source": article.source,
        "url": article.url,
        "published": moment or article.published,
        "origin": origin,
        "facts": facts,
    }
    if article.unread_date:
        fields["unread_date"] = article.unread_date
    if extra := article.__pydantic_extra__:
        for given, value in extra.items():
            name = given
            while name in _TAKEN or name in fields or (name != given and name in extra):
                name = f"input_{name}"
            fields[name] = value
    return to_json(fields)
