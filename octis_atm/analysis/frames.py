"""A model's topics and documents as pandas tables."""

import numpy as np
import pandas as pd

from octis_atm.corpus.documents import Documents
from octis_atm.fitted.documents import NO_TOPIC
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import Fitted


def topics_frame(fitted: Fitted, count: int) -> pd.DataFrame:
    table = pd.DataFrame(
        {"share": fitted.shares, "words": [fitted.vocabulary.joined(topic) for topic in fitted.top_words(count)]}
    )
    table["steadiness"] = np.nan if fitted.steadiness is None else fitted.steadiness
    return table.rename_axis("topic")


def documents_frame(fitted: Fitted, documents: Documents) -> pd.DataFrame:
    found = topics_of(fitted, documents)
    about = pd.DataFrame({"id": documents.names()})
    if documents.labels is not None:
        about["label"] = documents.labels
    about["words"] = np.rint(found.lengths).astype(np.int64)
    about["empty"] = found.lengths == 0
    about["topic"] = pd.Series(strongest := found.strongest(), dtype="Int64").mask(strongest == NO_TOPIC)
    about["fit"] = found.fit
    table = pd.concat([about, pd.DataFrame(found.proportions, columns=fitted.topic_columns, copy=False)], axis=1)
    return table.set_axis(documents.index)


def typical_documents(fitted: Fitted, documents: Documents, topic: int | None, count: int) -> pd.DataFrame:
    topics = range(fitted.num_topics) if topic is None else [fitted.check_topic(topic)]
    found, names = topics_of(fitted, documents), documents.names()
    chosen = {k: found.typical(k, count) for k in topics}
    texts = documents.texts_at(np.concatenate(list(chosen.values())))
    rows = [(k, names[row], found.proportions[row, k], texts[row]) for k in topics for row in chosen[k]]
    return pd.DataFrame(rows, columns=["topic", "id", "proportion", "text"])
