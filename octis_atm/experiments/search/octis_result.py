"""result.json, the file that OCTIS's Optimizer writes and resumes from."""

import math
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from octis.optimization.optimizer_evaluation import OptimizerEvaluation

from octis_atm.errors import InputError
from octis_atm.experiments.folders import read_json
from octis_atm.experiments.search.journal import Trial
from octis_atm.experiments.search.plan import Plan
from octis_atm.formats.octis_folder import read_octis_folder
from octis_atm.formats.reading import as_documents
from octis_atm.plugin.datasets import READ_BY_US, to_dataset
from octis_atm.settings.search_space import dimension

_KERNEL = "1**2 * Matern(length_scale=1, nu=1.5)"
# These change no trial's expected score.
_HARMLESS = {"seed", "device", "progress", "processes", "same_svm"}


def evaluation(plan: Plan, trials: list[Trial], losses: list[float]) -> Any:
    """The trials as OCTIS's Optimizer would have recorded them."""
    config, names = plan.config, plan.metric_names
    runs: dict[str, dict[str, list[float]]] = {name: {} for name in names}
    for number, (trial, loss) in enumerate(zip(trials, losses, strict=True)):
        stand_in = [[-loss if plan.maximize else loss] * config.runs] + [[0.0] * config.runs] * len(plan.metrics)
        for name, scores in zip(names, trial.scores or stand_in, strict=True):
            runs[name][f"iteration_{number}"] = scores
    optimizer = SimpleNamespace(
        model=plan.job.make_model(), dataset=plan.data.octis_dataset, topk=config.top_words,
        search_space={name: dimension(values) for name, values in plan.space.items()},
        metric=plan.objective, name_optimized_metric=names[0],
        extra_metrics=plan.metrics, extra_metric_names=names[1:],
        optimization_type="Maximize" if plan.maximize else "Minimize",
        surrogate_model=config.surrogate, acq_func=config.acquisition, kernel=_KERNEL,
        number_of_call=max(config.trials, len(trials)), current_call=len(trials) - 1, model_runs=config.runs,
        n_random_starts=config.random_trials, initial_point_generator="random", x0={}, y0=[],
        # Not the search's seed, from which OCTIS would draw the first random trials again.
        random_state=(config.seed + len(trials)) % 2**32,
        save_models=config.save_outputs, save_step=1, save_name=config.name, save_path=f"{plan.folder}/",
        early_stop=False, early_step=5, plot_model=False, plot_best_seen=False, plot_name="B0_plot",
        log_scale_plot=False, time_eval=[trial.seconds for trial in trials], dict_model_runs=runs,
    )  # fmt: skip
    points = [[trial.hyperparameters[name] for name in plan.space] for trial in trials]
    best = min(losses, default=None)
    return OptimizerEvaluation(optimizer, SimpleNamespace(func_vals=losses, fun=best, x_iters=points))


def read_trials(path: Path, plan: Plan, own: dict[int, Trial]) -> list[Trial]:
    """The file's trials. It must be the one that this search wrote, or OCTIS's record of the very same search."""
    result = read_json(path)
    try:
        trials = [_trial(result, number) for number in range(len(result["f_val"]))]
        if 0 in own and _is_copy(trials[0], own[0]):
            return trials
        difference = _difference(result, plan, path) or ("trials" if own else None)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"output: {path} is damaged, or is not OCTIS's; choose another output folder") from None
    if difference:
        raise InputError(f"{difference}: differs from the search in {path}; choose another output folder")
    return trials


def _trial(result: dict[str, Any], number: int) -> Trial:
    """A trial that was given to OCTIS as y0 has one bare score, and none for the other metrics."""
    runs = (result["dict_model_runs"][name] for name in (result["metric_name"], *result["extra_metric_names"]))
    return Trial(
        hyperparameters={name: values[number] for name, values in result["x_iters"].items()},
        scores=[np.atleast_1d(scores.get(f"iteration_{number}", math.nan)).tolist() for scores in runs],
        seconds=result["time_eval"][number],
    )


def _is_copy(recorded: Trial, trial: Trial) -> bool:
    return (recorded.hyperparameters, recorded.seconds) == (trial.hyperparameters, trial.seconds)


def _difference(result: dict[str, Any], plan: Plan, path: Path) -> str | None:
    """The first key of the config that the result contradicts."""
    ours = evaluation(plan, [], []).info

    def metrics(info: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        recorded = {info["metric_name"]: info["metric_attributes"], **info["extra_metric_attributes"]}
        return [  # our Coherence has the values of OCTIS's
            (name.replace("Indexed", ""), {key: attributes[key] for key in attributes.keys() - _HARMLESS})
            for name, attributes in recorded.items()
        ]

    def space(info: dict[str, Any]) -> dict[str, Any]:
        return {name: (kind, set(values)) for name, (kind, values, _) in info["search_space"].items()}

    fixed = sorted(plan.job.make_model().hyperparameters.keys() - plan.space.keys() - _HARMLESS)
    agrees = {
        "model": result["model_name"] == ours["model_name"],
        "search_space": space(result) == space(ours),
        "objective": metrics(result)[0] == metrics(ours)[0],
        "metrics": metrics(result)[1:] == metrics(ours)[1:],
        "direction": result["optimization_type"] == ours["optimization_type"],
        "runs": result["model_runs"] == ours["model_runs"],
        "top_words": result["topk"] == ours["topk"],
        "use_partitions": result["use_partitioning"] == ours["use_partitioning"],
        **{f"hyperparameters.{n}": result["model_attributes"].get(n) == ours["model_attributes"].get(n) for n in fixed},
    }
    difference = next((key for key, same in agrees.items() if not same), None)
    return difference or (None if _has_dataset(result, plan, path) else "dataset")


def _has_dataset(result: dict[str, Any], plan: Plan, path: Path) -> bool:
    """OCTIS records only a path, from wherever it was run."""
    places = (Path(home, result["dataset_path"] or "") for home in (Path(), *path.parents))
    folder = next((place for place in places if (place / "corpus.tsv").is_file()), None)
    if folder is None:
        return False
    theirs = as_documents(to_dataset(read_octis_folder(folder, result.get(READ_BY_US, "utf-8")), "", None))
    ours = plan.data.documents
    return (
        theirs.tokenized().same_as(ours.tokenized())
        and np.array_equal(theirs.partitions, ours.partitions)  # type: ignore[arg-type]
        and theirs.labels == ours.labels
    )
