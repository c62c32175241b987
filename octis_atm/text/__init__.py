"""From raw text to a model's words."""
