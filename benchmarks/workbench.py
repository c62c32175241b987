"""The inputs and trained models that benchmarks/interfaces.py times features on. Making them is never timed."""

from functools import cached_property
from pathlib import Path
from typing import Any

import common
import numpy as np
import pandas as pd

import octis_atm
from octis_atm.corpus.encoders import open_encoder
from octis_atm.settings.meaning import ENGLISH_ENCODER

SEED_WORDS = {"oil": ["oil", "crude"], "grain": ["wheat", "corn"]}
_PLACES = 8


class Workbench:
    """Some of Reuters-21578, in the files and objects that each interface starts from."""

    def __init__(self, folder: Path, stories: pd.DataFrame, k: int) -> None:
        self.folder, self.stories, self.k = folder.absolute(), stories.reset_index(drop=True), k
        self.folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def of_reuters(cls, folder: Path, size: int, k: int) -> "Workbench":
        """Evenly spaced stories, each with its headline, first place and date."""
        stories = pd.read_json(common.data_path("reuters_raw/reuters.jsonl"), lines=True)
        stories = stories.iloc[np.linspace(0, len(stories) - 1, size).astype(int)]
        places = stories["places"].str[0]
        columns = {
            "text": stories["title"] + "\n" + stories["text"],
            "place": places.where(places.isin(places.value_counts().index[:_PLACES]), "elsewhere"),
            "date": stories["date"],
        }
        return cls(folder, pd.DataFrame(columns), k)

    def _part(self, name: str, stories: pd.DataFrame) -> "Workbench":
        return Workbench(self.folder / name, stories, self.k)

    @cached_property
    def quarter(self) -> "Workbench":
        """For the features that fit many models or run a network over every text."""
        return self._part("quarter", self.stories[::4])

    @cached_property
    def headlines(self) -> "Workbench":
        return self._part("headlines", self.stories.assign(text=[text.partition("\n")[0] for text in self.texts]))

    @cached_property
    def last_tenth(self) -> "Workbench":
        return self._part("tenth", self.stories[-len(self.stories) // 10 :])

    @cached_property
    def texts(self) -> list[str]:
        return self.stories["text"].tolist()

    @cached_property
    def csv(self) -> Path:
        self.stories.to_csv(path := self.folder / "stories.csv", index=False)
        return path

    @cached_property
    def vectors_file(self) -> Path:
        """The headlines' vectors stand for the stories', which would take ten times as long to make."""
        if not (path := self.folder / "vectors.npy").exists():
            np.save(path, open_encoder(ENGLISH_ENCODER, download=True).encode(self.headlines.texts))
        return path

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.load(self.vectors_file)

    @cached_property
    def prepared(self) -> Path:
        common.command(
            "prepare", self.csv, "-o", path := self.folder / "set", "--validation", 0.02, "--test", 0.02, "-f"
        )()
        return path

    @cached_property
    def dataset(self) -> Any:
        return octis_atm.load_dataset(self.prepared)

    @cached_property
    def dataset_rows(self) -> np.ndarray:
        """The story of each of the dataset's documents, which are shuffled and lack the empty ones."""
        return np.array(octis_atm.read(self.prepared).ids, dtype=int) - 1

    @cached_property
    def model(self) -> Any:
        return octis_atm.ATM(self.k, seed=0).fit(self.stories)

    @cached_property
    def model_file(self) -> Path:
        self.model.save(path := self.folder / "atm.model")
        return path

    @cached_property
    def octis_model(self) -> Any:
        return octis_atm.ATM(self.k, seed=0).fit(self.dataset)
