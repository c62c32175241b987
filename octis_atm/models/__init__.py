"""Each model's networks and trainer, and `fit`."""
