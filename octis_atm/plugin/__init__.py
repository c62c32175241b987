"""What changes OCTIS or builds its objects."""
