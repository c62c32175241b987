import pytest

from octis_atm.events.tagging import _pieces, tag

spacy = pytest.importorskip("spacy")


@pytest.mark.parametrize(
    "labels",
    [
        "orgName placeName persName date",
        "OG LC PS DT",
        "ORG LOC PRS TME",
        "ORGANIZATION FACILITY PERSON DATETIME",
        "GPE_ORG GPE_LOC PER DATE",
    ],
)
def test_each_languages_entity_labels(labels):
    pipeline, names = spacy.blank("xx"), ["Acme", "Oslo", "Ana", "Monday"]
    patterns = [{"label": label, "pattern": name} for label, name in zip(labels.split(), names, strict=True)]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk("pipeline")
    expected = [("organisations", "Acme"), ("locations", "Oslo"), ("persons", "Ana")]
    assert tag([" ".join(names)], "pipeline", None) == [expected]


def test_japanese_is_cut_at_sentences_to_fit_its_tokeniser():
    text = "図書館で本を読みました。" * 5000
    pieces = list(_pieces(text, "ja"))
    assert "".join(pieces) == text
    assert all(len(piece.encode()) <= 49_149 and piece.endswith("。") for piece in pieces)
