"""Streaming near-duplicate detection for news."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samestory.article import Article
    from samestory.decision import Correction, Decision
    from samestory.detector import Detector
    from samestory.errors import SamestoryError
    from samestory.settings import Settings
    from samestory.tracing import Archive, align

__all__ = ["Archive", "Article", "Correction", "Decision", "Detector", "SamestoryError", "Settings", "align"]

# Imported on first use, so that `samestory --help` does not wait for Numba.
_MODULES = {
    "Archive": "tracing",
    "Article": "article",
    "Correction": "decision",
    "Decision": "decision",
    "Detector": "detector",
    "SamestoryError": "errors",
    "Settings": "settings",
    "align": "tracing",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
