"""What a model finds in each document, as plain columns. It needs no pandas, which is slow to import."""

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.fitted.documents import NO_TOPIC, DocumentTopics
from octis_atm.fitted.model import Fitted


def summary_columns(fitted: Fitted, documents: Documents, found: DocumentTopics) -> dict[str, np.ndarray]:
    """All the results but the proportions. `topic` is masked where there is none."""
    strongest = found.strongest()
    names = {"id": documents.names(), "label": documents.labels}
    return {name: np.fromiter(values, object) for name, values in names.items() if values is not None} | {
        "words": np.rint(found.lengths).astype(np.int64),
        "empty": found.lengths == 0,
        "topic": np.ma.masked_equal(strongest, NO_TOPIC),
        "topic_name": np.array([*fitted.names, None], dtype=object)[strongest],
        "fit": found.fit,
    }


def result_columns(fitted: Fitted, documents: Documents, found: DocumentTopics) -> dict[str, np.ndarray]:
    return summary_columns(fitted, documents, found) | dict(zip(fitted.topic_columns, found.proportions.T, strict=True))
