"""What goes wrong because of a user's input, as opposed to a bug."""


class InputError(ValueError):
    """Bad data, settings or files. The message is one line and names the cause."""


class TrainingWarning(UserWarning):
    """Training finished, but diverged or collapsed on the way."""
