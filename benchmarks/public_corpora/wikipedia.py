"""Builds the openings of Wikipedia articles from the output of WikiExtractor."""

import calendar
import re
from pathlib import Path

from .octis_folder import Document, Limits, write_octis_folder
from .tokens import tokenize

LIMITS = Limits(min_documents_per_word=32, max_share_per_word=0.3, min_words_per_document=30)
OPENING_WORDS = 300
PAGE = re.compile(r'<doc id="(\d+)"[^\n]*? title="([^\n]*)">\n(.*?)</doc>', re.DOTALL)
# WikiExtractor leaves some HTML behind, and puts numbered placeholders where formulas and code stood.
LEFTOVER_MARKUP = re.compile(r"<[^>\n]*>|&\w+;|(?:formula|codice)_\d+")
LIST_TITLE = re.compile(r"(Lists?|Index|Outline|Timeline) of ")
DATE_TITLE = re.compile(rf"\d+s?( BC)?|({'|'.join(calendar.month_name[1:])}) \d+")
DISAMBIGUATION = re.compile(r"(may|can) (also )?refer to")


def build(source: Path, target: Path) -> int:
    documents = [
        Document(id=f"{page_id}\t{title}", words=tokenize(LEFTOVER_MARKUP.sub(" ", text))[:OPENING_WORDS])
        for path in sorted(source.glob("*/wiki_*"))
        for page_id, title, text in PAGE.findall(path.read_text(encoding="utf-8"))
        if is_article(title, text)
    ]
    return write_octis_folder(target, documents, LIMITS)


def is_article(title: str, text: str) -> bool:
    is_disambiguation = "(disambiguation)" in title or DISAMBIGUATION.search(text[:400])
    return not (is_disambiguation or LIST_TITLE.match(title) or DATE_TITLE.fullmatch(title))
