"""What a worker does for a comparison."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from octis_atm.corpus.encoded import TEST, TRAIN, VALIDATION
from octis_atm.counts import Counts
from octis_atm.experiments.comparison.contenders import Contender, Found, Task
from octis_atm.experiments.runs import Output, Run
from octis_atm.metrics.labels import MIXTURES_KEY, MixError
from octis_atm.metrics.perplexity import PROBABILITIES_KEY
from octis_atm.text.tokens import Tokens


@dataclass
class Bench:
    """One dataset, with the metrics that apply to it."""

    counts: Counts
    vocabulary: list[str]
    tokens: Tokens | None
    partitions: np.ndarray
    metrics: dict[str, Any]  # by label

    @property
    def mixtures(self) -> Counts | None:
        return next((metric.mixtures() for metric in self.metrics.values() if isinstance(metric, MixError)), None)

    def as_output(self, found: Found) -> Output:
        """In OCTIS's form. A training document has its column whether or not the seed's sample held it."""
        output = {"topics": found.topics, "topic-word-matrix": found.topic_words}
        if found.word_probabilities is not None:
            output[PROBABILITIES_KEY] = found.word_probabilities
        if found.proportions is not None:
            output["topic-document-matrix"] = found.proportions[self.partitions == TRAIN].T
            output["test-topic-document-matrix"] = found.proportions[self.partitions == TEST].T
        if found.new_proportions is not None:
            output[MIXTURES_KEY] = found.new_proportions.T
        return output


@dataclass
class Job:
    benches: dict[str, Bench]
    contenders: dict[str, Contender]
    sample: float
    top_words: int

    def run(self, dataset: str, num_topics: int, model: str, seed: int) -> Run:
        bench, run = self.benches[dataset], Run()
        with run.attempt():
            in_sample = np.random.default_rng(seed).random(len(bench.partitions)) < self.sample
            train, validation = in_sample & (bench.partitions == TRAIN), bench.partitions == VALIDATION
            task = Task(
                bench.counts, bench.vocabulary, bench.tokens, train, validation, bench.mixtures,
                num_topics, seed, self.top_words,
            )  # fmt: skip
            found = self.contenders[model].train(task)
            output, run.training_seconds, run.columns = bench.as_output(found), found.seconds, found.columns
            run.score(output, list(bench.metrics.values()))
            if by_topic := next((m.per_topic for m in bench.metrics.values() if hasattr(m, "per_topic")), None):
                run.topic_scores = by_topic(output).tolist()
        return run
