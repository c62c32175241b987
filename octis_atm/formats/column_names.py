"""What tables usually call their columns. Each list is in order of preference, and spelt as `name_key` spells."""

import re

# AB, TI and UT are the tags of bibliographies.
BODY = ["text", "texts", "body", "fulltext", "selftext", "abstract", "abstractnote", "ab"]
PERHAPS_BODY = ["content", "contents", "document", "documents", "article"]  # or a file's name, or a kind
TITLE = ["title", "headline", "articletitle", "documenttitle", "ti", "subject"]
ID = ["id", "docid", "documentid", "identifier", "responseid", "pmid", "eid", "ut", "ut(uniquewosid)"]
LABEL = ["label", "category", "class"]
NEVER_TEXT = ["author", "authors", "authorfullnames", "affiliations", "references", "citation", "au", "af", "c1", "cr"]

_NUMBERED = re.compile(r" \(column \d+\)$")


def name_key(name: object) -> str:
    """The same for names that differ only in case and spacing."""
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def unique_names(headings: list[str]) -> list[str]:
    """A heading that is blank or repeated gets its column's number."""
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = heading or f"column {number}"
        while name in names:
            name += f" (column {number})"
        names[name] = None
    return list(names)


def heading_key(name: str) -> str:
    """The key of the heading that a unique name was made from."""
    return name_key(_NUMBERED.sub("", name))
