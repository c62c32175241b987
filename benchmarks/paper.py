"""The ATM paper's comparison, on any corpus. Run it again to resume.

python benchmarks/paper.py BBC_News
python benchmarks/paper.py docword.nytimes.txt.gz --reference wikipedia.txt
"""

from pathlib import Path

import common
import numpy as np
import pandas as pd
from contenders import ON_COUNTS, encoded
from matplotlib.figure import Figure

from octis_atm.files import write_text
from octis_atm.fitted.ranking import diversity
from octis_atm.metrics.coherence import index_of
from octis_atm.metrics.measures import PALMETTO, PAPER_MEASURES
from octis_atm.report.plots import COLOURS

MODELS = ["ATM paper", "ATM", "ETM", "LDA paper priors", "NVDM", "LDA-VAE", "ProdLDA"]
BEST_SHARES = (50, 70, 90, 100)


def train(model: str, topics: int, seed: int, name: str) -> common.Task:
    fit = ON_COUNTS[model](encoded(name), topics, seed)
    return {"words": fit.topics, "seconds": fit.seconds}


def best_share(scores: np.ndarray, percent: int) -> float:
    return float(np.sort(scores)[::-1][: max(1, round(len(scores) * percent / 100))].mean())


def plot_against_k(table: pd.DataFrame, path: Path) -> None:
    figure = Figure((11, 6), dpi=110, layout="constrained")
    for axes, measure in zip(figure.subplots(2, 3).flat, [*PAPER_MEASURES, "Diversity"], strict=True):
        for colour, (model, rows) in zip(COLOURS, table.groupby("Model", sort=False), strict=False):
            axes.plot(rows.groupby("K")[measure].mean(), "o-", color=colour, label=model, markersize=4)
        axes.set(title=measure, xlabel="K", xticks=sorted(set(table["K"])))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False)
    figure.savefig(path)


def main() -> None:
    parser = common.parser(__doc__, "paper")
    parser.add_argument("corpus", help="anything that octis_atm.read takes")
    parser.add_argument("--reference", help="count coherence in this corpus; a bag of words needs one")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 30, 50, 75, 100])
    parser.add_argument("--models", nargs="+", choices=ON_COUNTS, default=MODELS)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    documents = common.corpus(arguments.corpus)
    if arguments.reference:
        index = index_of(common.corpus(arguments.reference))
    else:
        index = index_of(documents, encoded(arguments.corpus).vocabulary)
    if not index.ordered:
        parser.error("a bag of words has no word order to count coherence in; give --reference")

    folder = arguments.output / Path(arguments.corpus).name
    tasks = (
        {"model": model, "topics": topics, "seed": seed, "name": arguments.corpus}
        for model in arguments.models
        for topics in arguments.topics
        for seed in range(arguments.seeds)
    )
    rows, examples = [], {}
    for run in common.run_all(train, tasks, folder, arguments.jobs):
        scores = {measure: PALMETTO[measure].per_topic(index, run["words"]) for measure in PAPER_MEASURES}
        about = {"Model": run["model"], "K": run["topics"], "Diversity": diversity(run["words"])}
        rows += [about | {"Best": p} | {m: best_share(s, p) for m, s in scores.items()} for p in BEST_SHARES]
        ranked = [" ".join(run["words"][topic]) for topic in np.argsort(-scores["NPMI"])]
        examples.setdefault(
            run["model"], {"Model": run["model"], "Best topic": ranked[0], "Median topic": ranked[len(ranked) // 2]}
        )

    table = pd.DataFrame(rows)
    whole = table[table["Best"] == 100]
    by_share = table.groupby(["Model", "Best"], sort=False)[list(PAPER_MEASURES)].mean().reset_index()
    sections = {
        "All topics, averaged over K": whole.groupby("Model", sort=False)[[*PAPER_MEASURES, "Diversity"]]
        .mean()
        .reset_index(),
        "The best 50, 70, 90 and 100% of each run's topics": by_share,
        f"Example topics at K = {arguments.topics[0]}, by NPMI": list(examples.values()),
    }
    report = "\n".join(f"## {title}\n\n{common.markdown(content)}" for title, content in sections.items())
    write_text(folder / "tables.md", report)
    plot_against_k(whole, folder / "against-k.png")
    print(report)


if __name__ == "__main__":
    main()
