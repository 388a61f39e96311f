"""Articles to text, tokens, fingerprints, vectors and facts. Pure, and the same in any batch."""
