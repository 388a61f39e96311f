"""Recall, ranking, rules and stories. Knows the store by its interface only."""
