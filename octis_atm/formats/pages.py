"""The text of PDF, Word and HTML files. Their libraries are an extra."""

import importlib
import io
import logging
from types import ModuleType

from octis_atm.formats.archives import check_unpacked_size
from octis_atm.formats.lines import Source

_NOT_PROSE = ["script", "style", "template", "noscript", "nav"]
_BLOCKS = "p div br li dt dd td th tr title h1 h2 h3 h4 h5 h6 pre blockquote section article header footer".split()  # noqa: SIM905


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError("PDF, Word and HTML need an extra: pip install 'octis_atm[documents]'") from None


def pdf_text(source: Source) -> str:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it gets past
    pages = _library("pypdf").PdfReader(io.BytesIO(source.read_bytes())).pages
    return "\n".join(page.extract_text() for page in pages)


def word_text(source: Source) -> str:
    """Paragraphs in their order, with those of tables."""
    content = source.read_bytes()
    check_unpacked_size(content, source.name)
    body = _library("docx").Document(io.BytesIO(content)).element.body
    return "\n".join("".join(run.text for run in each.xpath("./w:r | ./*/w:r")) for each in body.xpath(".//w:p"))


def html_text(page: str | bytes) -> str:
    tree = _library("bs4").BeautifulSoup(page, "html.parser")
    for element in tree(_NOT_PROSE):
        element.extract()
    for element in tree(_BLOCKS):
        element.insert(0, "\n")
        element.append("\n")
    return "\n".join(filter(None, map(str.strip, tree.get_text().split("\n"))))
