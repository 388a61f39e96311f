"""Scoring decisions against labels, beside baselines on the same data."""
