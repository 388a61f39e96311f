"""HTML to text, in place: what is removed leaves silent filler, so that every offset still points into the original.

A parser would lose the offsets, and would take a wire's "<IBM>" for a tag.
"""

import re
from html import unescape

_FILLER = "\0"
_BREAK = "\u2029"
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|br|caption|center|d[dlt]|div|figcaption|figure|footer|form|h[1-6r]|head(?:er)?"
    "|html|li|main|nav|[ou]l|p|pre|section|table|title|tr"
)

# Evidence of markup: an end tag, an attribute, a comment, or one of the two tags that are often left bare.
_MARKUP = re.compile(r"<(?:/[a-zA-Z][\w:-]*+\s*+>|[a-zA-Z][\w:-]*+\s++[\w:-]++=[^<>]*+>|!--|(?:br|p|hr|(?:BR|br) ?/)>)")
# A capital name that is never closed, as in "<IBM>" or "<Acme Corp>", is a ticker or a company even inside HTML.
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|(?i:(script|style|noscript|svg)(?=[\s>])[^<>]*+(?<!/)>.*?(?:</\1\s*+>|\Z))"
    r"|!\[CDATA\[|[!?][^<>]*+>"
    r"""|(/?)([a-zA-Z][\w:-]*+)((?:[\s/](?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?)>)|\]\]>""",
    re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z][a-zA-Z\d]{1,31};|nbsp)")


def strip_markup(source: str) -> str:
    """A string of the same length, with tags, scripts and styles silenced and entities decoded."""
    if "<" in source and _MARKUP.search(source):
        closed = set(re.findall(r"</([a-zA-Z][\w:-]*+)", source))
        source = _TAG.sub(lambda tag: _silence(tag, closed), source)
        if _BREAK in source:
            source = source.replace("\n", " ")
    return _ENTITY.sub(_decode, source) if "&" in source else source


def _silence(tag: re.Match[str], closed: set[str]) -> str:
    name = tag[3] or ""
    lower = name.lower()
    if _BLOCK.fullmatch(lower):
        return _BREAK.ljust(len(tag[0]), _FILLER)
    if name[:1].isupper() and name not in closed and "=" not in tag[4]:
        return tag[0]
    return (" " if lower in ("td", "th") else "").ljust(len(tag[0]), _FILLER)


def _decode(entity: re.Match[str]) -> str:
    return unescape("&" + entity[1]).ljust(len(entity[0]), _FILLER)
