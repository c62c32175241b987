import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score as nmi

from octis_atm import ATM


def test_short_queries_are_grouped_better_than_by_k_means(data):
    table = pd.read_csv(data / "banking77/test.csv")
    table = table[table["category"].isin(sorted(table["category"].unique())[::5])]
    model = ATM(16, seed=0).fit(table["text"])
    clusters = KMeans(16, n_init=3, random_state=0).fit_predict(
        TfidfTransformer().fit_transform(model.count(table["text"]))
    )
    ours = nmi(table["category"], model.document_topics_.argmax(axis=1))
    assert ours > max(0.76, nmi(table["category"], clusters))
