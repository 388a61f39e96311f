"""Reading labelled files. A file's first record says which kind it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from samestory.article import Article, Rejection
from samestory.errors import InputError
from samestory.readers.fields import Fields
from samestory.readers.formats import open_input, read_records
from samestory.settings.inputs import InputSettings

Kind = Literal["stream", "pairs", "triplets", "tracing"]
Label = dict[str, Any]
_VERDICTS = ("new", "update", "duplicate")


class Example(NamedTuple):
    articles: tuple[Article, ...]  # One of a stream; the earlier and the later of a pair; a triplet's A, B and C.
    label: Label
    place: str


class Labelled(NamedTuple):
    name: str
    kind: Kind
    examples: list[Example]
    labelled_by: list[str]  # What the records' `labelled_by` fields say.

    @property
    def labels(self) -> list[Label]:
        return [example.label for example in self.examples]

    @property
    def articles(self) -> list[Article]:
        return [article for example in self.examples for article in example.articles]


def read_labelled(path: Path, settings: InputSettings | None = None) -> Labelled:
    """Any fault is an InputError, because a score over the records that happened to be readable would mislead."""
    settings = settings or InputSettings.of()
    fields = Fields(settings)
    examples: list[Example] = []
    labellers: dict[str, None] = {}
    try:
        with open_input(str(path)) as stream:
            records = list(read_records(stream, str(path), fields, settings.encoding))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not records:
        raise InputError(f"{path} has no records")
    first = records[0][0]
    layout = next(layout for layout in _LAYOUTS if not isinstance(first, dict) or set(layout.sides) <= first.keys())
    for record, place in records:
        try:
            if not isinstance(record, dict):
                raise ValueError(record.cause if isinstance(record, Rejection) else "expected an object")
            label = layout.label(record.get("label"))
            if examples and (lacking := ({"verdict"} & (label.keys() ^ examples[0].label.keys()))):
                raise ValueError(f"either every label has a {lacking.pop()} or none has")
            if labeller := record.get("labelled_by") or label.get("labelled_by"):
                labellers[str(labeller)] = None
            unlabelled = {key: value for key, value in record.items() if key not in ("label", "labelled_by")}
            sides = [record.get(side) for side in layout.sides] or [unlabelled]
            examples.append(Example(tuple(_article(side, place, fields) for side in sides), label, place))
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return Labelled(str(path), layout.kind, examples, list(labellers))


def _article(record: object, place: str, fields: Fields) -> Article:
    article = fields.article({"text": record} if isinstance(record, str) else record, place)
    if isinstance(article, Rejection):
        raise ValueError(article.cause)
    return article


def _story(label: Any) -> Label:
    if not isinstance(label, dict) or not isinstance(label.get("story"), str | int):
        raise ValueError('an article of a stream needs "label": {"story": ...}, and may have a "verdict" there')
    return _known_verdict(label) | {"story": str(label["story"])}


def _relation(label: Any) -> Label:
    if not isinstance(label, dict) or not ("verdict" in label or label.get("same_story") in (True, False)):
        raise ValueError('a pair needs "label": {"verdict": ...} or "label": {"same_story": true or false}')
    return _known_verdict(label)


def _known_verdict(label: Label) -> Label:
    if label.get("verdict", "new") not in _VERDICTS:
        raise ValueError(f"the verdict {label['verdict']!r} is not one of {', '.join(_VERDICTS)}")
    return label


def _choice(label: Any) -> Label:
    if label not in ("B", "C"):
        raise ValueError('a triplet needs "label": "B" or "C", whichever is closer to A')
    return {"closer": label}


def _rewrite(label: Any) -> Label:
    if label not in (None, 0, 1):
        raise ValueError('a sentence pair has "label": 1 if the second restates the first and 0 if not, or no label')
    return {"restates": label != 0}


class _Layout(NamedTuple):
    kind: Kind
    sides: tuple[str, ...]
    label: Callable[[Any], Label]


_LAYOUTS = (
    _Layout("pairs", ("a", "b"), _relation),
    _Layout("triplets", ("A", "B", "C"), _choice),
    _Layout("tracing", ("s1", "s2"), _rewrite),
    _Layout("tracing", ("text1", "text2"), _rewrite),
    _Layout("stream", (), _story),
)
