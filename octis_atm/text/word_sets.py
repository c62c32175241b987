"""Tagged words, such as "org:Malaysia Airlines". The prefix lets one string be in two sets."""

PREFIXES = {"organisations": "org:", "locations": "loc:", "persons": "per:", "keywords": ""}

# The single words of a name. They link "Lohan" with "Lindsay Lohan" in training, and are never shown.
NAME_PART = "part:"


def word_set(word: str) -> str:
    return (
        NAME_PART
        if word.startswith(NAME_PART)
        else next(name for name, prefix in PREFIXES.items() if word.startswith(prefix))
    )


def set_of_column(name: str) -> str:
    """The set that a table's column would hold, whatever its case, number or spelling."""
    name = name.strip().lower().replace("z", "s")
    return "persons" if name == "people" else name.removesuffix("s") + "s"
