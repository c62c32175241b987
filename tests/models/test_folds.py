"""`read`'s result in scikit-learn's cross-validation."""

from pathlib import Path

import pandas as pd
import pytest
from corpora import planted
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import octis_atm


@pytest.mark.parametrize("form", ["table", "lines", "tokens", "counts"])
def test_it_scores_as_its_texts_do(form, texts, documents):
    labels = planted()[1]
    pd.DataFrame({"text": texts, "label": labels}).to_csv("stories.csv", index=False)
    Path("stories.txt").write_text("\n".join(texts))
    tokens = octis_atm.Documents(texts=texts).tokenized()
    read, plain = {
        "table": (octis_atm.read("stories.csv", label_column="label"), texts),
        "lines": (octis_atm.read("stories.txt"), texts),
        "tokens": (octis_atm.Documents(tokens=tokens), documents),
        "counts": (octis_atm.Documents(counts=tokens.count(), vocabulary=tokens.words), tokens.count()),
    }[form]
    model = octis_atm.ETM(4, 2, seed=0)
    assert cross_val_score(model, read, cv=2) == pytest.approx(cross_val_score(model, plain, cv=2))
    assert cross_val_score(make_pipeline(model, LogisticRegression()), read, labels, cv=2).min() > 0.9
    assert list(read[[7, 2]]) == [read[7], read[-238]] == [list(read)[7], list(read)[2]]
    assert read[5:7].labels == (labels[5:7] if form == "table" else None)
