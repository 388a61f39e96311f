"""Whether stored state may be used by this release and this model."""

from samestory.errors import StateError
from samestory.store.interface import FORMAT


def check_state(place: str, found_format: int, found_model: str, model: str | None) -> None:
    """`model` is None for a reader of the journal, which any model can read."""
    if found_format != FORMAT:
        raise StateError(
            f"the state in {place} has format {found_format}, and this release reads format {FORMAT}: "
            "use the release that wrote it, or a later one"
        )
    if model is not None and found_model != model:
        raise StateError(
            f"the state in {place} was made with model {found_model}, not {model}. Pass that model's folder "
            "with --model, move the state to this model with `samestory migrate`, or start a new state"
        )
