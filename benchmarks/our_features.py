"""Each feature through the command, Python and OCTIS, for benchmarks/interfaces.py."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from common import command
from octis.optimization.optimizer import Optimizer
from sklearn.model_selection import RandomizedSearchCV, ShuffleSplit
from workbench import SEED_WORDS, Workbench

import octis_atm
from octis_atm import ATM, ETM, EventExtractor
from octis_atm.corpus import encoders
from octis_atm.metrics import Coherence, TopicQuality
from octis_atm.settings import TextSettings
from octis_atm.settings.meaning import ENGLISH_ENCODER

Action = Callable[[], Any]
COMPARED = {"models": ["ATM", "sklearn.NMF"], "seeds": 2, "metrics": ["Coherence"]}
THREE_TRIALS = {"number_of_call": 3, "model_runs": 1, "n_random_starts": 3}


class Ways(NamedTuple):
    """None where an interface lacks the feature. Each is called once."""

    command: Action
    python: Action | None = None
    octis: Action | None = None


def _fit(bench: Workbench, k: int | str, *options: object) -> Action:
    return command("fit", bench.csv, "-k", k, "--seed", 0, *options, "-o", "new.model")


def text_to_counts(bench: Workbench) -> Ways:
    return Ways(
        command("prepare", bench.csv, "-o", "set"), partial(octis_atm.Documents(bench.texts).encode, TextSettings())
    )


def _fitting(bench: Workbench, model: Any, k: int | str, *options: object) -> Ways:
    return Ways(
        _fit(bench, k, *options),
        partial(model(k, seed=0).fit, bench.texts),
        partial(model(k, seed=0).train_model, bench.dataset),
    )


def fit_atm(bench: Workbench) -> Ways:
    return _fitting(bench, ATM, bench.k)


def fit_etm(bench: Workbench) -> Ways:
    return _fitting(bench, ETM, bench.k, "--model", "etm")


def automatic_k(bench: Workbench) -> Ways:
    return _fitting(bench, ATM, "auto")


def seed_words(bench: Workbench) -> Ways:
    options = [f"--seed-words={name}: {', '.join(words)}" for name, words in SEED_WORDS.items()]
    fit = partial(ATM(bench.k, seed=0).fit, seed_words=SEED_WORDS)
    return Ways(_fit(bench, bench.k, *options), partial(fit, bench.texts), partial(fit, bench.dataset))


def embeddings(bench: Workbench) -> Ways:
    return Ways(
        _fit(bench, bench.k, "--embeddings", bench.vectors_file),
        partial(ATM(bench.k, seed=0).fit, bench.texts, embeddings=bench.vectors),
        partial(ATM(bench.k, seed=0).fit, bench.dataset, embeddings=bench.vectors[bench.dataset_rows]),
    )


def encoder(bench: Workbench) -> Ways:
    def afresh(action: Action) -> Action:
        return lambda: (encoders._opened.clear(), action())  # an open encoder remembers its vectors

    model = partial(ATM, encoder=ENGLISH_ENCODER)
    by_command, *others = _fitting(bench.quarter.headlines, model, bench.k, "--encoder", ENGLISH_ENCODER)
    encoders.open_encoder(ENGLISH_ENCODER, download=True)
    return Ways(by_command, *map(afresh, others))


def update(bench: Workbench) -> Ways:
    new = bench.last_tenth
    return Ways(
        command("update", bench.model_file, new.csv, "-o", "new.model"),
        partial(ATM.from_fitted(bench.model.fitted).partial_fit, new.texts),
        partial(ATM.from_fitted(bench.octis_model.fitted).partial_fit, new.dataset),
    )


def _on_documents(bench: Workbench, by_command: Action, method: Callable[[Any, Any], Any]) -> Ways:
    return Ways(
        by_command, partial(method, bench.model, bench.stories), partial(method, bench.octis_model, bench.dataset)
    )


def _on_the_model(bench: Workbench, by_command: Action, method: Callable[[Any], Any]) -> Ways:
    return Ways(by_command, partial(method, octis_atm.load(bench.model_file)), partial(method, bench.octis_model))


def transform(bench: Workbench) -> Ways:
    by_command = command("transform", bench.model_file, bench.csv, "--results-only", "-o", "a.parquet")
    return _on_documents(bench, by_command, ATM.transform)


def table_back(bench: Workbench) -> Ways:
    return _on_documents(bench, command("transform", bench.model_file, bench.csv, "-o", "a.csv"), ATM.documents_frame)


def names(bench: Workbench) -> Ways:
    return _on_the_model(bench, command("topics", bench.model_file), ATM.topics_frame)


def edits(bench: Workbench) -> Ways:
    return _on_the_model(
        bench,
        command("edit", bench.model_file, "--merge", "1,2", "--drop", 3, "--rename", "0=Oil", "-o", "new.model"),
        lambda model: model.drop_topics(3).merge_topics([1, 2]).rename_topics({0: "Oil"}).topic_names_,
    )


def reduce(bench: Workbench) -> Ways:
    by_command = command("edit", bench.model_file, "--reduce", bench.k // 2, "-o", "new.model")
    return _on_the_model(bench, by_command, lambda model: model.reduce_topics(bench.k // 2).topic_names_)


def hierarchy(bench: Workbench) -> Ways:
    return _on_the_model(bench, command("topics", bench.model_file, "--tree"), ATM.hierarchy)


def _prevalence(bench: Workbench, how: str, column: str) -> Ways:
    values = bench.stories[column].to_numpy()[bench.dataset_rows]
    return Ways(
        command("prevalence", bench.model_file, bench.csv, f"--{how}", column),
        partial(bench.model.compare_topics, bench.stories, **{how: column}),
        partial(bench.octis_model.compare_topics, bench.dataset, **{how: values}),
    )


def by_group(bench: Workbench) -> Ways:
    return _prevalence(bench, "by", "place")


def over_time(bench: Workbench) -> Ways:
    return _prevalence(bench, "over", "date")


def report(bench: Workbench) -> Ways:
    by_command = command("report", bench.model_file, bench.csv)
    return _on_documents(bench, by_command, partial(octis_atm.write_report, "a.html"))


def export(bench: Workbench) -> Ways:
    return Ways(command("export", bench.model_file, "-o", "exported"))


def coherence(bench: Workbench) -> Ways:
    return _on_documents(
        bench,
        command("evaluate", bench.model_file, bench.csv, "-m", "c_npmi"),
        lambda model, documents: Coherence(documents).score({"topics": model.top_words()}),
    )


def compare(bench: Workbench) -> Ways:
    run, part = partial(octis_atm.compare, num_topics=bench.k, **COMPARED), bench.quarter
    Path("compare.yaml").write_text(str({"datasets": [str(part.prepared)], "num_topics": bench.k, **COMPARED}))
    return Ways(
        command("compare", "compare.yaml"),
        partial(run, datasets={"Stories": octis_atm.read(part.prepared)}),
        partial(run, datasets={"Stories": part.dataset}),
    )


def search(bench: Workbench) -> Ways:
    part, dataset, space = bench.quarter, bench.quarter.dataset, ETM.search_space()
    config = {"dataset": str(part.prepared), "model": "ETM", "objective": "TopicQuality", "runs": 1, "final_runs": 0}
    Path("search.yaml").write_text(str(config | {"hyperparameters": {"num_topics": bench.k}, "trials": 3}))
    choices = {name: list(dimension.rvs(3, random_state=0)) for name, dimension in space.items()}
    split = ShuffleSplit(1, test_size=0.04, random_state=0)
    return Ways(
        command("search", "search.yaml"),
        partial(RandomizedSearchCV(ETM(bench.k), choices, n_iter=3, cv=split, refit=False).fit, part.texts),
        lambda: Optimizer().optimize(ETM(bench.k), dataset, TopicQuality(dataset), space, **THREE_TRIALS),
    )


def events(bench: Workbench) -> Ways:
    part = bench.quarter
    EventExtractor().tag(part.stories)
    return Ways(command("events", part.csv, "-k", bench.k), partial(EventExtractor(bench.k).fit, part.stories))
