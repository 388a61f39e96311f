"""Articles to the text that is matched: folded, split into sentences, and rid of page furniture."""

import re
from collections.abc import Sequence

import numpy as np

from samestory.article import Article
from samestory.features import characters
from samestory.features.batch import Text
from samestory.features.characters import DIGIT, IDEOGRAPH, to_string
from samestory.features.furniture import Forms, forms_of
from samestory.features.markup import strip_markup
from samestory.features.normalising import SPACE, Normalised, normalise
from samestory.features.sentences import split
from samestory.kernels import I32, U8, U32, Bools, kernel

# Furniture is looked for past this many short lines, from either end.
_HEAD_DEPTH, _TAIL_DEPTH = 5, 3
_LONGEST_BYLINE = 60
# No notice in the corpora is longer. A longer sentence that holds a notice's words has news in it too.
_LONGEST_NOTICE = 200
_LONGEST_TRAILER = 60
# In a text of no more sentences than this, "TESLA - " opens a subject as often as "LAGOS - " opens a dateline.
_FLASH_SENTENCES = 5
# A shorter headline, such as 【快讯】, is a label; and one is never cut down to less than this.
_SHORTEST_HEADLINE = 6
_FIGURE = re.compile(r"\d[万亿千元人名%]|\$\d|\d (?:[mb]illion|percent|people)")
_WORD = re.compile(r"\w")
_RULE = re.compile(r" ?[-—_|丨]")
_DECORATION = re.compile(r"[\s【】,:!?、“”\"']+")


def clean(articles: Sequence[Article]) -> tuple[Text, list[str | None]]:
    """The cleaned text, and the agency that each article credits.

    An article without a `title` gets the 【headline】 that opens its text, with offsets into that text.
    """
    whole = normalise([strip_markup(part) for article in articles for part in (article.title, article.text)])
    start, end, first = split(whole)
    chinese = np.zeros(len(articles), np.bool_)
    _find_chinese(whole.chars, whole.first_char, characters.CLASSES, chinese)
    forms, bounds = map(forms_of, np.where(chinese, "zh", "en").tolist()), first.tolist()
    origins = list(map(_Page(whole, start, end).trim, articles, bounds, bounds[1:], forms))
    first_char, first_sentence = np.zeros(len(start) + 1, np.int32), np.zeros_like(first)
    _compact(*whole[:3], characters.CLASSES, start, end, first, first_char, first_sentence)
    first_char = first_char[: first_sentence[-1] + 1]
    size = first_char[-1]
    return Text(whole.chars[:size], whole.shown[:size], whole.offset[:size], first_char, first_sentence), origins


class _Page:
    """A batch's sentences, which are trimmed by moving their bounds. A dropped sentence ends where it starts."""

    def __init__(self, whole: Normalised, start: I32, end: I32) -> None:
        self._text = to_string(whole.chars)
        self._shown, self._offset = to_string(whole.shown), whole.offset.data
        self._start, self._end = start.data, end.data  # A memoryview is several times quicker to index.
        self._origin: str | None = None

    def trim(self, article: Article, title: int, stop: int, forms: Forms) -> str | None:
        """Trim one article, whose sentences run from `title` up to `stop`, and return its origin."""
        self._origin = None
        first = self._trim_head(title, stop, bool(article.title), forms)
        if first < stop:
            self._trim_tail(article.text, first, stop, forms)
        headline = title if self._end[title] > self._start[title] else first
        if headline == title or first == stop - 1:
            self._trim_suffix(headline, article.source, forms)
        return self._origin

    def _trim_head(self, title: int, stop: int, titled: bool, forms: Forms) -> int:
        """Return the first sentence that is kept. An article's last words stay, whatever they look like."""
        text, start, end = self._text, self._start, self._end
        first, passed = stop, 0
        for sentence in range(title + 1, stop):
            a, b = start[sentence], end[sentence]
            is_all_left = sentence == stop - 1 and first == stop
            ending = text[b - 1]
            if not titled and ending == "】" and text[a] == "【" and sentence == title + 1:
                if b - a - 2 >= _SHORTEST_HEADLINE and not forms.dateline.match(text, a, b):
                    start[title], end[title], end[sentence], titled = a + 1, b - 1, a, True
                    continue
            elif ending not in "。." and titled and self._repeats(title, a, b, forms):
                end[sentence] = a
                continue
            dateline = forms.dateline.match(text, a, b)
            if not dateline and stop - title > _FLASH_SENTENCES and text[a] <= "z":
                dateline = self._capital_dateline(a, b, forms)
            if dateline:
                if not is_all_left or _WORD.search(text, dateline.end(), b) or self._has_words(title):
                    self._credit(dateline)
                    a = start[sentence] = dateline.end()
            elif (
                b - a <= _LONGEST_BYLINE
                and (credit := forms.credit.fullmatch(text, a, b))
                and (not is_all_left or self._has_words(title))
            ):
                self._credit(credit)
                b = end[sentence] = a
            if a < b:
                first, passed = min(first, sentence), passed + 1
                if b - a > _LONGEST_BYLINE or passed == _HEAD_DEPTH or (ending in "。." and text[b : b + 1] != "\n"):
                    break
        return first

    def _has_words(self, sentence: int) -> bool:
        return bool(_WORD.search(self._text, self._start[sentence], self._end[sentence]))

    def _trim_tail(self, original: str, first: int, stop: int, forms: Forms) -> None:
        """The first sentence always stays."""
        text, start, end = self._text, self._start, self._end
        passed = 0
        for sentence in range(stop - 1, first - 1, -1):
            a, b = start[sentence], end[sentence]
            if a == b:
                continue
            if sentence > first and b - a <= _LONGEST_NOTICE:
                credit = forms.credit.fullmatch(text, a, b)
                if not credit and sentence == stop - 1 and text[a - 1] == "\n":
                    indented = original.endswith("\n ", 0, self._offset[a])
                    credit = forms.sign_off.fullmatch(text, a, b) if indented else None
                if credit:
                    self._credit(credit)
                if credit or (forms.notice.search(text, a, b) and not _FIGURE.search(text, a, b)):
                    end[sentence] = a
                    continue
            if text[b - 1] in ")】" and (trailer := forms.trailer.search(text, max(a + 1, b - _LONGEST_TRAILER), b)):
                self._credit(trailer)
                end[sentence] = trailer.start()
            # A scrap without a full stop, such as a bare name, may have more furniture before it.
            passed += 1
            if text[b - 1] in "。." or b - a > _LONGEST_BYLINE or passed == _TAIL_DEPTH:
                break

    def _trim_suffix(self, headline: int, source: str | None, forms: Forms) -> None:
        text, a, b = self._text, self._start[headline] + _SHORTEST_HEADLINE, self._end[headline]
        if rule := _RULE.search(text, max(a, b - _LONGEST_TRAILER), b):
            suffix = forms.suffix.search(text, rule.start(), b)
            if suffix and (not self._shown[suffix.end() - 1].isascii() or self._has_capital(suffix.start(), b)):
                self._end[headline] = suffix.start()
            elif source and text.endswith((f" - {source.lower()}", f" | {source.lower()}"), a, b):
                self._end[headline] = b - len(f" - {source.lower()}")

    def _repeats(self, title: int, a: int, b: int, forms: Forms) -> bool:
        """Whether a line is the title again, give or take spaces, punctuation and a site's name."""
        headline, line = self._text[self._start[title] : self._end[title]], self._text[a:b]
        if not headline or not len(headline) // 2 < len(line) < len(headline) + _LONGEST_TRAILER:
            return False
        if line[1:-1] == headline or line == headline:
            return True
        if line[0] != headline[0] and line[0].isalnum() and headline[0].isalnum():
            return False
        if _RULE.search(line) and (suffix := forms.suffix.search(line, _SHORTEST_HEADLINE)):
            line = line[: suffix.start()]
        return _DECORATION.sub("", line) == _DECORATION.sub("", headline)

    def _capital_dateline(self, a: int, b: int, forms: Forms) -> re.Match[str] | None:
        found = forms.capital_dateline.match(self._text, a, b)
        if found and self._shown[a : found.end("city")].isupper():
            rest = self._shown[found.end() : b]
            return found if rest[:1].isupper() and not rest.isupper() else None
        return None

    def _has_capital(self, a: int, b: int) -> bool:
        return not self._shown[a:b].islower()

    def _credit(self, found: re.Match[str]) -> None:
        if (group := found.lastindex) and self._origin is None and not found.lastgroup:
            name = found[group]
            self._origin = name if min(name) > "z" else self._shown[found.start(group) : found.end(group)].strip()


@kernel
def _find_chinese(chars: U32, first_char: I32, classes: U8, chinese: Bools) -> None:
    for article in range(len(chinese)):
        start, ideographs = first_char[2 * article], 0
        end = min(first_char[2 * article + 2], start + 64)
        for i in range(start, end):
            ideographs += classes[chars[i]] >= IDEOGRAPH
        chinese[article] = 8 * ideographs > end - start


@kernel
def _compact(
    chars: U32,
    shown: U32,
    offset: I32,
    classes: U8,
    start: I32,
    end: I32,
    first: I32,
    first_char: I32,
    first_sentence: I32,
) -> None:
    """Close up, in place, the titles and the sentences that still have a word."""
    size, count = 0, 0
    for article in range(len(first) - 1):
        for sentence in range(first[article], first[article + 1]):
            a, b = np.int64(start[sentence]), np.int64(end[sentence])
            while a < b and chars[a] <= SPACE:
                a += 1
            while a < b and chars[b - 1] <= SPACE:
                b -= 1
            word = a
            while word < b and classes[chars[word]] < DIGIT:
                word += 1
            if word < b:
                for i in range(a, b):
                    chars[size], shown[size], offset[size] = max(chars[i], SPACE), max(shown[i], SPACE), offset[i]
                    size += 1
            if word < b or sentence == first[article]:
                count += 1
                first_char[count] = size
        first_sentence[article + 1] = count
