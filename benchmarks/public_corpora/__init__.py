"""Downloads and builds the public corpora that the tests and benchmarks use. See docs/corpora.md."""
