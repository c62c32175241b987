"""From the topics that training found to topics that cover the corpus and have their real sizes."""
