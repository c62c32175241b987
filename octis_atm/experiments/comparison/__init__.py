"""Comparisons of models over datasets, numbers of topics and seeds. See docs/compare.md."""
