"""Where an article's sentences came from, and which articles are like it."""

from samestory.tracing.archive import Archive, align

__all__ = ["Archive", "align"]
