"""The worker pool, and the search that runs on it."""
