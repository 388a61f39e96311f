"""The analyst's page and the HTTP API, over one detector and an index of its journal."""
