"""Makes model folders from corpora and labels."""
