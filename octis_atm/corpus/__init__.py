"""A user's documents, and their counts."""
