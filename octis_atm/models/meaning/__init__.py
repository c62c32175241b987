"""ATM on documents that have vectors for their meaning. docs/meaning.md explains the method."""
