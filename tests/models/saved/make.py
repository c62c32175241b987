"""Save a small model of each kind in the present format, and record what each gives. README.md says when."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import octis_atm
from octis_atm import ATM, ETM, LEM, NVDM, EventExtractor
from octis_atm.formats.container import FORMAT_VERSION

# Some entries are forms of one word, and some are phrases.
THEMES = {
    "Bakery": "loaf, loaves, oven, ovens, flour, dough, crust, yeast, rye bread, baker, café",
    "Railway": "train, trains, platform, ticket, tickets, delay, signal, carriage, New Harbour, driver",
    "Garden": "rose, roses, soil, seed, seeds, spade, hedge, compost, apple tree, weeds",
    "Football": "goal, goals, keeper, pitch, referee, striker, penalty kick, coach, league, NORD",
}
NEW_TEXTS = [
    "The bakers took <b>rye bread</b> and two LOAVES from the ovens of the café.",
    "Trains to New Harbour are delayed, and the driver has no tickets.",
    "A striker planted roses and an apple tree beside the pitch, in good soil.",
    "Quantum chromodynamics puzzles every zebra, walrus and accordionist, says a coach.",
    "",
]


def made_up_table(rng):
    entries = [words.split(", ") for words in THEMES.values()]
    themes = np.repeat(np.arange(4), [40, 30, 20, 14])

    def text(theme, length):
        sources = np.where(rng.random(length) < 0.9, theme, rng.integers(4, size=length))
        return ", and the ".join(rng.choice(entries[source]) for source in sources) + "."

    return pd.DataFrame({"title": [text(t, 3) for t in themes], "story": [text(t, 20) for t in themes]}), themes


def made_up_tags(rng):
    return [
        {
            "organisations": [f"{name} Union"],
            "locations": [f"{name} Town"],
            "persons": [f"Ada {name}son"],
            "keywords": list(rng.choice(words.split(", ")[:6], 4)),
        }
        for name, words in list(THEMES.items()) * 6
    ]


def models():
    """Each one's name, the model, and the documents and embeddings to try it on."""
    rng = np.random.default_rng(0)
    table, themes = made_up_table(rng)
    table = octis_atm.read(table, text_column=["title", "story"])
    new = [{"title": "", "story": text, "text": "A column that the model must not read"} for text in NEW_TEXTS]
    small = {"num_topics": 4, "seed": 0, "progress": False}
    network = {"t_hidden_size": 8, "num_epochs": 200, **small}

    atm = ATM(generator_size=8, **small).fit(table, seed_words={"Football": ["goal"]})
    yield "atm", atm, new, None
    yield "edited", atm.merge_topics([0, 2]).drop_topics([1]).rename_topics({0: "Loaves & röses"}), new, None
    yield "etm", ETM(rho_size=8, **network).fit(table), new, None
    yield "etm-unsettled", ETM(rho_size=8, settle=False, **network).fit(table), new, None
    yield "nvdm", NVDM(**network).fit(table), new, None
    yield "lem", LEM(**small).fit(table), new, None
    vectors = np.eye(6)[themes] + rng.normal(0, 0.2, (len(themes), 6))
    new_vectors = (np.eye(6)[[0, 1, 2, 5, 3]] + rng.normal(0, 0.1, (5, 6))).round(2).tolist()
    yield "embeddings", ATM(generator_size=8, **small).fit(table, embeddings=vectors), new, new_vectors
    events = EventExtractor(4, seed=0, progress=False, generator_size=8).fit(made_up_tags(rng))
    yield "events", events.model_, [["loc:Bakery Town", "per:Ada Bakeryson"], ["org:Garden Union"], ["other"]], None


def results_of(model, documents, embeddings):
    """Those that must be equal, and those that depend on a CPU's rounding."""
    frame, topics = model.documents_frame(documents, embeddings=embeddings), model.topics_frame()
    exact = {
        "class": type(model).__name__,
        "names": model.topic_names_,
        "top_words": model.top_words(5),
        "documents": topics["documents"].tolist(),
        "known_words": frame["words"].tolist(),
        "topics": frame["topic"].fillna(-1).tolist(),
    }
    close = {
        "proportions": model.transform(documents, embeddings=embeddings),
        "fit": frame["fit"],
        "shares": model.topic_shares_,
        "hierarchy": model.hierarchy(),
    }
    return exact, {key: np.round(np.asarray(values, float), 6).tolist() for key, values in close.items()}


if __name__ == "__main__":
    prefix, expected = f"{Path(__file__).parent}/v{FORMAT_VERSION}", {}
    with Path(f"{prefix}-expected.json").open("x", encoding="utf-8") as file:  # a set is never made again
        for name, model, documents, embeddings in models():
            model.save(f"{prefix}-{name}.model")
            given = {"documents": documents, "embeddings": embeddings}
            expected[name] = dict(zip(("input", "exact", "close"), (given, *results_of(model, **given)), strict=True))
        file.write("{\n" + ",\n".join(f'"{name}": {json.dumps(entry)}' for name, entry in expected.items()) + "\n}\n")
