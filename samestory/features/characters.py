"""What each code point is and what it folds to. The table fills as characters are met, so start-up pays for none."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from samestory.kernels import U8, U32, kernel

if TYPE_CHECKING:
    from opencc import OpenCC

# Classes of character. Those from DIGIT on make words.
UNSEEN, SILENT, BLANK, NEWLINE, PARAGRAPH, LIGATURE, MARK, DIGIT, LETTER, IDEOGRAPH, TRADITIONAL = range(11)

# The most characters that one may fold to. Only a few squared words and Arabic phrases are longer; they stay whole.
WIDEST = 4

_CODE_POINTS = 0x110000
CLASSES = np.zeros(_CODE_POINTS, np.uint8)
FOLDED = np.zeros(_CODE_POINTS, np.uint32)
SHOWN = np.zeros(_CODE_POINTS, np.uint32)
SPELLED = np.zeros((_CODE_POINTS // 8, WIDEST), np.uint32)  # Every ligature lies in the first two planes.

# Variants that NFKC leaves apart, and the ellipsis, which it would turn into full stops.
_VARIANTS = dict(zip("‘’ʼ「」『』‐‑‒–−・•‧〖〗…", "'''“”“”-----···【】…", strict=True))
_LAST_ACCENTED = 0x24F  # The end of Latin Extended-B.

# Makes a position 64 bits wide, so that the kernels it is passed to are compiled once.
widen: Any = np.int64


def to_codes(string: str) -> U32:
    return np.array([string]).view(np.uint32)[: len(string)]


def to_string(chars: U32) -> str:
    """NumPy's strings are code points too, and convert several times sooner than a codec's. They end at a last NUL."""
    return np.ascontiguousarray(chars).view(f"U{len(chars)}").item() if len(chars) else ""


def learn(codes: U32) -> None:
    """Make the tables hold for these code points."""
    if _any_unseen(codes, CLASSES):
        for code in np.unique(codes[CLASSES[codes] == UNSEEN]).tolist():
            _learn(code)


@cache
def converter(name: str) -> "OpenCC":
    from opencc import OpenCC

    return OpenCC(name)


@kernel
def _any_unseen(codes: U32, classes: U8) -> bool:
    for code in codes:  # noqa: SIM110
        if classes[code] == UNSEEN:
            return True
    return False


def _learn(code: int) -> None:
    char = chr(code)
    kind = _class_of(char)
    plain = folded = char
    if kind >= MARK:
        plain = _compatible(char)
        if len(plain) > 1:
            for part in plain:
                _learn(ord(part))
            SPELLED[code, : len(plain)] = to_codes(plain)
            CLASSES[code] = LIGATURE
            return
        kind, folded = _class_of(plain), _fold(plain)
        if folded != plain:
            _learn(ord(folded))
            kind = TRADITIONAL if kind == IDEOGRAPH else kind
    FOLDED[code] = ord(folded)
    SHOWN[code] = code if kind == MARK else ord(plain)
    CLASSES[code] = kind  # Last, so that another thread never reads half an entry.


def _class_of(char: str) -> int:
    code, category = ord(char), unicodedata.category(char)
    if 0x3400 <= code <= 0x9FFF or 0xF900 <= code <= 0xFAFF or 0x20000 <= code <= 0x323AF or char == "〇":
        return IDEOGRAPH
    if char in "\n\x85\u2028":
        return NEWLINE
    if char in "\f\u2029":
        return PARAGRAPH
    if char.isspace():
        return BLANK
    if category in ("Cc", "Cf", "Cs", "Co") or 0x300 <= code <= 0x36F or 0xFE00 <= code <= 0xFE0F or char in "™®":
        return SILENT
    if category == "Nd":
        return DIGIT
    return LETTER if category[0] in "LM" else MARK


def _compatible(char: str) -> str:
    """NFKC, except where it would change a figure: ① before 5月 is not 15月, nor is 1½ 11/2."""
    if char in _VARIANTS:
        return _VARIANTS[char]
    if char.isdecimal():
        return str(int(char))
    plain = unicodedata.normalize("NFKC", char)
    fuses = unicodedata.category(char) == "No" and char not in "²³"
    spelled = len(plain) > 1 and (len(plain) > WIDEST or ord(char) >= len(SPELLED))
    return char if fuses or spelled or any(_class_of(part) < MARK for part in plain) else plain


def _fold(char: str) -> str:
    if _class_of(char) == IDEOGRAPH:
        # GB 2312 holds the simplified script, so simplified text never loads the converter.
        simple = char if char.encode("gb2312", "ignore") else str(converter("t2s").convert(char))
        # A rare character's simplified form may lie beyond the basic plane, where no writer goes.
        return simple if len(simple) == 1 and simple <= "\uffff" else char
    if ord(char) <= _LAST_ACCENTED:
        char = unicodedata.normalize("NFD", char)[0]
    return char.lower()[0]
