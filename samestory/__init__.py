"""Streaming near-duplicate detection for news."""
