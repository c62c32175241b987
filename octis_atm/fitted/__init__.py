"""A trained model as data. Nothing here imports torch."""
