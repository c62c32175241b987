"""The hyperparameter search. See docs/search.md."""
