"""Who, what, when, where and why, and the figures."""

from samestory.features.facts.finder import FactFinder
from samestory.features.facts.reporting import report

__all__ = ["FactFinder", "report"]
