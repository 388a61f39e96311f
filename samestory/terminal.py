"""Users' text, made safe to show."""

import re

# Control characters, those that reorder the text around them, and halves of surrogate pairs.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return _ACTIVE.sub("\ufffd", " ".join(text.split()))
