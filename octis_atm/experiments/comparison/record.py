"""A comparison's output folder: a file for each finished run, and the tables that are made from them."""

import json
import platform
import re
from importlib import metadata
from pathlib import Path

from pydantic import BaseModel

from octis_atm._version import __version__
from octis_atm.errors import InputError
from octis_atm.experiments.comparison.plan import Cell, Plan
from octis_atm.experiments.comparison.plot import against_k
from octis_atm.experiments.comparison.results import Comparison
from octis_atm.experiments.folders import check_unused, read_json
from octis_atm.experiments.runs import Run
from octis_atm.files import replacing, together, write_text
from octis_atm.formats.table_writing import write_table

FORMAT_VERSION = 1
_MANIFEST = "comparison-record.json"
_PLOTS = ("against-k.png", "against-k.pdf")
_WRITTEN = ("runs", "runs.csv", "summary.csv", "means.csv", "topics.csv", "tables.md", "tables.tex", *_PLOTS)
_LIBRARIES = {"torch", "numpy", "scikit-learn", "tomotopy", "octis", "gensim"}


class _SavedRun(BaseModel):
    scores: list[float]
    training_seconds: float
    topics: list[list[str]] | None
    topic_scores: list[float] | None
    strongest: list[int] | None


class Record:
    """A run's file is named by all that its result depends on, so a changed config reuses just what still applies."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        if not (folder / _MANIFEST).is_file():
            check_unused(folder, (_MANIFEST, *_WRITTEN), "comparison")
        elif not isinstance(stored := read_json(folder / _MANIFEST), dict) or "format_version" not in stored:
            raise InputError(f"output: {folder / _MANIFEST} is not a comparison's record; choose another folder")

    def begin(self) -> None:
        """The manifest marks the folder as a comparison's, and says what a paper must about the set-up."""
        installed = {package.name.lower(): package for package in metadata.distributions() if package.name}
        versions = {name: installed[name].version for name in sorted(_LIBRARIES & installed.keys())}
        manifest = {
            "format_version": FORMAT_VERSION,
            "versions": {"octis_atm": __version__, "python": platform.python_version(), **versions},
            "config": self.plan.config.model_dump(exclude={"datasets", "models"}),
            "datasets": {label: dict(choice) for label, choice in self.plan.config.datasets.items()},
            "models": {label: model.describe() for label, model in self.plan.job.contenders.items()},
        }
        write_text(self.folder / _MANIFEST, json.dumps(manifest, indent=1, default=lambda value: type(value).__name__))

    def _path(self, cell: Cell, seed: int) -> Path:
        dataset, model = (re.sub(r"[^A-Za-z0-9]+", "_", label)[:40] for label in (cell.dataset, cell.model))
        return (
            self.folder / "runs" / f"{dataset}-K{cell.num_topics}-{model}-seed{seed}-{self.plan.key(cell, seed)}.json"
        )

    def finished(self) -> dict[tuple[Cell, int], Run]:
        """Found by their keys alone, so that a new label costs no training."""
        saved = {path.stem.rpartition("-")[2]: path for path in (self.folder / "runs").glob("[!.]*.json")}
        tasks = ((cell, seed) for cell in self.plan.cells for seed in self.plan.config.seeds)
        return {task: self._read(path, task[0]) for task in tasks if (path := saved.get(self.plan.key(*task)))}

    def _read(self, path: Path, cell: Cell) -> Run:
        try:
            run = Run(**dict(_SavedRun.model_validate(read_json(path))))
            if len(run.scores) != len(self.plan.job.benches[cell.dataset].metrics):
                raise ValueError
        except ValueError:
            raise InputError(f"{path} is damaged; delete it, and that run is made again") from None
        return run

    def add(self, cell: Cell, seed: int, run: Run) -> None:
        write_text(self._path(cell, seed), json.dumps({name: getattr(run, name) for name in _SavedRun.model_fields}))

    def write_results(self, comparison: Comparison) -> None:
        figure = against_k(comparison)
        with together():
            for name in ("runs", "summary", "means", "topics"):
                write_table(getattr(comparison, name), self.folder / f"{name}.csv")
            write_text(self.folder / "tables.md", comparison.markdown())
            write_text(self.folder / "tables.tex", comparison.latex())
            for name in _PLOTS:
                if figure is None:
                    (self.folder / name).unlink(missing_ok=True)  # of an earlier config
                    continue
                with replacing(self.folder / name) as temporary:
                    figure.savefig(temporary)
