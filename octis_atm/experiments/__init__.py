"""Searches and comparisons, and the workers that they run on."""
