"""An article's words as people read them, and as search finds them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from samestory.features.characters import to_string
from samestory.features.markup import strip_markup
from samestory.features.normalising import normalise

LEAD_CHARACTERS = 400
_BEFORE_A_HIT = 30
# What XML cannot hold, the filler that stands for markup, and the controls that reorder the text around them.
_UNSHOWN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WORD_END = re.compile(r"[A-Za-z\d][A-Za-z\d.,]*\Z")
_WEB_LINK = re.compile(r"https?://[^\s/]", re.IGNORECASE)

# Scripts with no spaces are indexed a character at a time and searched as phrases. So a query of any length is found,
# wherever a segmenter would have cut. Their stops are tokens too, so that no phrase runs across two clauses.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+|(?<=[{_UNSPACED}])[,。、;!?](?=[{_UNSPACED}])")
_STOPS = str.maketrans(dict.fromkeys(",、;!?", "。"))
_TERM = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]?|([^\s,，、;；]+))')


def shown(text: str) -> str:
    """`text` without the characters that would break an XML file or garble a line."""
    return _UNSHOWN.sub("", text.replace("\f", "\n"))


def plain(text: str | None) -> str:
    """`text` without markup, one paragraph to a line."""
    lines = shown(strip_markup(text or "")).splitlines()
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def body(title: str, text: str) -> str:
    """A plain text, less the copy of its title that a flash opens with."""
    return text.removeprefix(f"【{title}】").lstrip() if title else text


def excerpt(text: str, query: str = "") -> str:
    """The opening of a plain text or, if the query's words come later than that, the passage with the first of them."""
    words = [re.escape(term) for unwanted, term in _terms(query) if term and not unwanted]
    hit = re.search("|".join(words), text, re.IGNORECASE) if words else None
    start = hit.start() - _BEFORE_A_HIT if hit and hit.start() > 2 * _BEFORE_A_HIT else 0
    start, end = _between_words(text, start), _between_words(text, start + LEAD_CHARACTERS)
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def web_link(url: str | None) -> str | None:
    """`url` if it names a web page. Any other scheme could run a script or start a program when clicked."""
    url = shown(url or "").strip()
    return url if _WEB_LINK.match(url) else None


def searchable(texts: Sequence[str]) -> list[str]:
    """Tokens with spaces between them, folded as the engine folds: case, width, accents and traditional script."""
    folded = normalise(texts)
    whole = to_string(folded.chars)
    return [" ".join(_TOKEN.findall(whole, a, b)).translate(_STOPS) for a, b in pairwise(folded.first_char.tolist())]


def match_expression(query: str) -> str:
    """A person's query in FTS5's syntax. Tokens hold no quotes, so nothing that they type is taken for that syntax."""
    terms = _terms(query)
    phrases = searchable([term for _, term in terms])
    wanted, unwanted = "", ""
    for (is_unwanted, term), phrase in zip(terms, phrases, strict=True):
        quoted = f' "{phrase}"' + "*" * term.endswith("*")
        if term == "OR" and wanted:
            wanted = wanted.removesuffix(" OR") + " OR"
        elif phrase and is_unwanted:
            unwanted += f" NOT{quoted}"
        elif phrase:
            wanted += quoted
    nothing = '""'
    return f"({wanted.removesuffix(' OR') or nothing}){unwanted}"


def _between_words(text: str, place: int) -> int:
    """Back from `place` to where no word is cut, since half of a figure reads as another figure."""
    word = _WORD_END.search(text, max(0, place - _BEFORE_A_HIT), place) if place < len(text) else None
    return word.start() if word else place


def _terms(query: str) -> list[tuple[bool, str]]:
    return [(bool(minus), phrase or word) for minus, phrase, word in _TERM.findall(query)]
