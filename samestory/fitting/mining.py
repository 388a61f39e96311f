"""Names that the wording of unlabelled news gives away. They teach the tagger the names and the style of today."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import rjieba

from samestory.article import Article
from samestory.features.facts.lexicon import listed_words, place_names
from samestory.features.facts.tagger import ORGANISATION, PERSON

ORGANISATION_OR_PERSON, SURNAME = -1, -2  # A surname may stand alone or end a name.
OPENING = 240  # Characters of a body: enough for its lead, and for the case of its headline's words.


class Example(NamedTuple):
    article: Article
    names: dict[str, int]  # Their kinds; 0 for a phrase that may or may not be a name.
    complete: bool  # No other words are names.


def _any_of(*lists: str) -> str:
    return "|".join(re.escape(word) for word in sorted(listed_words(*lists), key=len, reverse=True) if len(word) > 1)


_TITLE = _any_of("title", "president", "premier", "leader", "foreign", "defence", "finance", "parliament")
_LETTER = "[A-Za-z\u4e00-\u9fff]"
_FILER = re.compile(
    rf"(?:^|[，。】、；]|\d日)(\*?{_LETTER}{{2,7}})"
    r"(?:[(（](?:S[HZ] ?)?\d{5,6}[.,，)）]|(?:发布)?公告[，称]|在互动平台|股价[大上下涨跌]|CEO|美股盘[前后])"
)
_REGISTERED = re.compile(
    rf"(?:[，。、：与对向由]|子公司|股东)({_LETTER}{{2,}}(?:（{_LETTER}+）)?{_LETTER}*?有限(?:责任)?公司)"
)
_SPEAKER = re.compile(
    rf"(?i:{_TITLE})([\u4e00-\u9fff·]{{2,9}}?)(?:表示|称|说|：|\d+[月日]|在|指出|周[一二三四五六日]|当地时间)"
)
_BYLINE = re.compile(rf"^【?(\*?[A-Za-z]*{_LETTER}{{2,7}})：")
_LIST = re.compile(rf"(?<=[，、])(?:{_LETTER}{{2,6}}、){{2,}}")
_NO_NAME = re.compile(
    _any_of("speech", "kicker", "roundup", "market", "predicate", "stop", "title", "itself", "denial")
    + "|的|公司|股东|在|[称说了将曾案]$"
)
_GRAMMAR_TAGS = ("t", "d", "r", "c", "p", "f")  # jieba's times, adverbs, pronouns and the like.
_ENDINGS = tuple(listed_words("legal", "trade", "body"))
_PROPER_TAGS = ("nr", "ns", "nz", "x", "eng")

_CAPITALISED = r"[A-Z][A-Za-z-]*[a-z]"
_FIRM = re.compile(r"^<?((?:[A-Z][\w.'&-]*,? ){1,5}(?:Inc|Corp|Co|Ltd|Plc|PLC|AG|NV|SA))>? (?:said|<)")
_TITLED = re.compile(rf"\b(?i:{_TITLE}) ({_CAPITALISED}(?: [A-Z]\.)? {_CAPITALISED})(?=,| [a-z(])")
# A short name may be a common word too, unless at least this share of its uses are where only names stand.
_LEAST_SHARE = 0.01
_FEWEST_TITLES = 8  # A word that follows a title and a first name this often is a surname wherever it stands.


def mine(articles: Sequence[Article]) -> Iterator[Example]:
    """Every article, with those of its names that are known."""
    passages = [f"{article.title}。{' '.join(article.text[:OPENING].split())}" for article in articles]
    chinese = [not passage.isascii() and re.search("[\u4e00-\u9fff]", passage) is not None for passage in passages]
    kinds, evidence = _chinese_names([article for article, is_so in zip(articles, chinese, strict=True) if is_so])
    surnames = Counter(name.split()[-1] for article in articles for name in set(_TITLED.findall(article.text)))
    openings = {name[:2] for name in kinds}
    found = [
        _occurring(passage, kinds, openings) if is_so else set()
        for passage, is_so in zip(passages, chinese, strict=True)
    ]
    uses = Counter(name for names in found for name in names)
    for article, passage, is_chinese, names in zip(articles, passages, chinese, found, strict=True):
        short = Article.model_construct(title=article.title, text=article.text[:OPENING])
        if is_chinese:
            known = {name: kinds[name] * (evidence[name] >= _LEAST_SHARE * uses[name]) for name in sorted(names)}
            yield Example(short, known | _registered(passage), False)
        else:
            yield Example(short, _english_names(passage, len(article.title) + 1, surnames), False)


def _occurring(passage: str, names: dict[str, int], openings: set[str]) -> set[str]:
    starts = (at for at in range(len(passage)) if passage[at : at + 2] in openings)
    return {passage[at:end] for at in starts for end in range(at + 2, at + 10) if passage[at:end] in names}


def _chinese_names(articles: Sequence[Article]) -> tuple[dict[str, int], Counter[str]]:
    """Each name's kind, and how often it stands where only names do."""
    filers: Counter[str] = Counter()
    speakers: Counter[str] = Counter()
    bylines: Counter[str] = Counter()
    lists = []
    for article in articles:
        text = article.text[: 2 * OPENING]
        filers.update(_FILER.findall(text))
        speakers.update(_SPEAKER.findall(f"{article.title}。{text}"))
        bylines.update(_BYLINE.findall(article.title or text))
        lists += [items.split("、")[:-1] for items in _LIST.findall(text)]
    firms = set(_shortest(filter(_could_be_name, filers)))
    people = set(_shortest(name for name in speakers if _could_be_name(name) and _is_transcribed(name)))
    # The other items of a list that is half firms are firms.
    listed = Counter(
        name for items in lists if 2 * sum(name in firms for name in items) >= len(items) for name in items
    )
    firms |= set(filter(_could_be_name, listed))
    others = [name for name in bylines if _could_be_name(name) and _is_one_name(name, firms | people)]
    kinds = dict.fromkeys(others, ORGANISATION_OR_PERSON) | dict.fromkeys(people, PERSON)
    return kinds | dict.fromkeys(firms, ORGANISATION), filers + speakers + bylines + listed


def _could_be_name(name: str) -> bool:
    words = rjieba.tag(name)
    is_grammar = words[0][1] in _GRAMMAR_TAGS and len(words[0][0]) > 1
    return not (is_grammar or name in place_names() or _NO_NAME.search(name.lower()))


def _is_transcribed(name: str) -> bool:
    """Whether it holds no common word, as a person's name does not."""
    words = rjieba.tag(name)
    return all(len(word) == 1 or tag.startswith(_PROPER_TAGS) for word, tag in words) and not any(
        tag[0] in "vpcdr" for _, tag in (words[0], words[-1])
    )


def _is_one_name(byline: str, known: set[str]) -> bool:
    """Not a firm with its spokesman, nor a short clause, nor a common word."""
    parts = {part for cut in range(2, len(byline) - 1) for part in (byline[:cut], byline[cut:])}
    words = rjieba.tag(byline)
    if parts & known or any(tag == "v" and len(word) > 1 for word, tag in words[1:]):
        return False
    if len(words) == 1:
        return bool(words[0][1].startswith((*_PROPER_TAGS, "nt", "j")) and words[0][1] != "ns")
    return byline.endswith(_ENDINGS) or (len(byline) < 5 and _is_transcribed(byline) and words[0][1] != "ns")


def _shortest(names: Iterable[str]) -> Iterator[str]:
    """Without those that are another with a stray character or two."""
    known = set(names)
    for name in known:
        if not any(name[cut:] in known or name[:-cut] in known for cut in range(1, min(3, len(name) - 2))):
            yield name


def _registered(passage: str) -> dict[str, int]:
    names = (name for name in _REGISTERED.findall(passage) if len(name) < 24 and rjieba.tag(name)[0][1] == "ns")
    return {name: ORGANISATION for name in names if "的" not in name and "公司" not in name[:-2]}


def _english_names(passage: str, body: int, surnames: Counter[str]) -> dict[str, int]:
    """The firm that opens a wire story, however its headline shortens it, and people known by their titles."""
    known = [word for word in re.findall(_CAPITALISED, passage) if surnames[word] >= _FEWEST_TITLES]
    names = {word: SURNAME for word in known if word.lower() not in place_names()}
    names |= dict.fromkeys(_TITLED.findall(passage), PERSON)
    if firm := _FIRM.match(passage[body:]):
        words = firm[1].split()
        names |= {" ".join(words[:count]): ORGANISATION for count in range(1, len(words) + 1)}
    return names
