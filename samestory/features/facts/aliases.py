"""A user's file of names that mean the same thing."""

import csv
from itertools import islice, pairwise
from pathlib import Path

from samestory.errors import SettingsError
from samestory.features.characters import to_string
from samestory.features.normalising import normalise

_LONGEST = 200  # In characters.
_LARGEST = 16 << 20  # In bytes.
_SEPARATORS = str.maketrans("，、\t;；=|", ",,,,,,,")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252")  # What editors and spreadsheets save.


def read_aliases(path: Path) -> list[list[tuple[str, str]]]:
    """Each line's names, as written and as folded."""
    groups = []
    for number, line in enumerate(_read(path).splitlines(), 1):
        try:
            cells = next(csv.reader([line.partition(" #")[0].translate(_SEPARATORS)], skipinitialspace=True))
        except csv.Error as error:
            raise SettingsError(f"{path} line {number}: {error}") from None
        names = [name for cell in cells if (name := cell.strip())]
        if not names or names[0].startswith("#"):
            continue
        if len(names) < 2 or max(map(len, names)) > _LONGEST:
            raise SettingsError(f"{path} line {number}: expected two or more names of up to {_LONGEST} characters")
        groups.append(names)
    folded = normalise([name for names in groups for name in names])
    text = to_string(folded.chars)
    spellings = (text[start:end].strip() for start, end in pairwise(folded.first_char.tolist()))
    return [[pair for pair in zip(names, islice(spellings, len(names)), strict=True) if pair[1]] for names in groups]


def _read(path: Path) -> str:
    import chardet

    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
        if len(data) > _LARGEST:
            raise SettingsError(f"the aliases {path} are over {_LARGEST >> 20} MiB")
        found = chardet.detect(
            data,
            include_encodings=_ENCODINGS,
            no_match_encoding="utf-8",
            empty_input_encoding="utf-8",
            compat_names=False,
        )
        return data.decode(found["encoding"] or "utf-8")
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"cannot read the aliases {path} as text: {error}") from None
