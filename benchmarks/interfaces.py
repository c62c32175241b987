"""Seconds for every feature through the command, Python and OCTIS, beside a peer. Run nothing else meanwhile.

python benchmarks/interfaces.py                            # every feature
python benchmarks/interfaces.py update report --size small

docs/interfaces.md says what each side starts from, and where their work differs.
"""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path
from statistics import median

import common
import contenders
import our_features
import peer_features
from workbench import Workbench

from octis_atm.progress import silenced

SIZES = {"small": (1_000, 10), "large": (21_578, 50)}  # stories and topics
FEATURES = {
    "text_to_counts": "Text to counts",
    "fit_atm": "Fit ATM",
    "fit_etm": "Fit ETM",
    "automatic_k": "Fit with automatic K",
    "seed_words": "Fit with seed words",
    "embeddings": "Fit with given vectors",
    "encoder": "Fit with an encoder",
    "update": "Update",
    "transform": "Transform",
    "table_back": "The table back",
    "names": "Topics and names",
    "edits": "Merge, drop and rename",
    "reduce": "Reduce by half",
    "hierarchy": "Hierarchy",
    "by_group": "Prevalence by group",
    "over_time": "Prevalence over time",
    "report": "Report",
    "export": "Export",
    "coherence": "Coherence",
    "compare": "Compare",
    "search": "Search",
    "events": "Events",
}
INTERFACES = ("Command", "Python", "OCTIS")
_ROUNDS, _SECONDS_WORTH_REPEATING = 3, 2.0


def seconds_of(make_action: Callable[[], our_features.Action | None]) -> float:
    """A short job's median, which leaves out the imports of a first call. Each round starts in an empty folder."""
    rounds: list[float] = []
    while len(rounds) < _ROUNDS and min(rounds, default=0) < _SECONDS_WORTH_REPEATING:
        with contenders.in_scratch_folder(), silenced():
            if (action := make_action()) is None:
                return float("nan")
            rounds.append(common.timed(action)[0])
    return median(rounds)


@functools.cache
def workbench(folder: Path, size: str) -> Workbench:
    return Workbench.of_reuters(folder / size, *SIZES[size])


def measure(folder: Path, size: str, feature: str, side: str) -> common.Task:
    bench = workbench(folder, size)
    if side in INTERFACES:
        return {"seconds": seconds_of(lambda: getattr(our_features, feature)(bench)[INTERFACES.index(side)])}
    peer = getattr(peer_features, feature, None)
    return {"seconds": seconds_of(lambda: peer and peer(bench))}


def row(options: argparse.Namespace, size: str, feature: str) -> common.Task:
    tasks = [{"size": size, "feature": feature, "side": side} for side in (*INTERFACES, "Peer")]
    runs = common.run_all(functools.partial(measure, options.output), tasks, options.output, jobs=1)
    peer = getattr(peer_features, feature, None)
    seconds = {run["side"]: run["seconds"] for run in runs}
    return {"Feature": FEATURES[feature], **seconds, "The peer": peer.__doc__ if peer else ""}


if __name__ == "__main__":
    parser = common.parser(__doc__, "interfaces")
    parser.add_argument("features", nargs="*", help=f"of {', '.join(FEATURES)}")
    parser.add_argument("--size", choices=SIZES)
    options = parser.parse_args()
    for size in [options.size] if options.size else SIZES:
        table = common.markdown([row(options, size, feature) for feature in options.features or FEATURES])
        print("## {:,} stories, K={}\n\n{}".format(*SIZES[size], table), flush=True)
