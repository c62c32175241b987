"""Builds 20 Newsgroups from its posts, which are stored one to a file."""

import re
from pathlib import Path

# These are what fetch_20newsgroups(remove=...) applies; scikit-learn has no public name for them.
from sklearn.datasets._twenty_newsgroups import strip_newsgroup_footer, strip_newsgroup_header, strip_newsgroup_quoting

from .octis_folder import Document, Limits, write_octis_folder
from .tokens import tokenize

LIMITS = Limits(min_documents_per_word=12, max_share_per_word=0.3, min_words_per_document=5)
# Some posts carry pictures or programs as text: uuencoded lines, or long lines without a space.
ENCODED_LINE = re.compile(r"M[ -`]{60}\s*|\s*\S[^ ]{38,}\S\s*")
ADDRESS_ENDINGS = {"edu", "com"}


def build(source: Path, target: Path) -> int:
    documents = [
        Document(
            id=f"{path.parent.name}/{path.name}",
            words=own_words(path.read_bytes().decode("latin-1")),
            label=path.parent.name,
            in_official_test_set=part == "test",
        )
        for part in ("train", "test")
        for path in sorted(source.glob(f"20news-bydate-{part}/*/*"))
    ]
    return write_octis_folder(target, documents, LIMITS)


def own_words(post: str) -> list[str]:
    """Headers, signatures and quotations would give the group away without saying anything of the subject."""
    body = strip_newsgroup_quoting(strip_newsgroup_footer(strip_newsgroup_header(post)))
    prose = "\n".join(line for line in body.split("\n") if not ENCODED_LINE.fullmatch(line))
    return [word for word in tokenize(prose) if word not in ADDRESS_ENDINGS]
