"""Topics as features in a scikit-learn pipeline, and a model saved and loaded."""

import tempfile
from pathlib import Path

from gensim.test.utils import datapath
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import octis_atm

stories = list(octis_atm.read(datapath("lee_background.cor")))
features = make_pipeline(octis_atm.ATM(num_topics=20, seed=0), Normalizer())
neighbours = NearestNeighbors(n_neighbors=1).fit(features.fit_transform(stories))
query = ["Unions warn of a strike as the airline freezes the wages of its maintenance workers."]
print(stories[neighbours.kneighbors(features.transform(query), return_distance=False)[0, 0]][:200])

with tempfile.TemporaryDirectory() as folder:
    features[0].save(Path(folder, "news.model"))
    print(octis_atm.load(Path(folder, "news.model")).topics_frame(5))
