"""Time and memory of whole commands on generated text, and on a vocabulary of 100,000 words.

python benchmarks/scale.py                # every section
python benchmarks/scale.py million
python benchmarks/scale.py one_line report --beside FOLDER    # also with another version, built in that folder
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import common
import numpy as np
import pandas as pd

import octis_atm

other_versions: dict[str, Path] = {}  # from --beside


def generate(path: Path, documents: int, words: int, length: int = 100, topics: int = 100) -> None:
    """Each document takes its words from two topics. A topic is Zipf's law over its own order of the words."""
    rng = np.random.default_rng(0)
    names = np.array([f"w{number}" for number in range(words)], dtype=object)
    orders = np.stack([rng.permutation(words) for _ in range(topics)])
    with path.open("w") as file:
        for start in range(0, documents, 10_000):
            size = min(10_000, documents - start)
            ranks = (20 * ((1 + words / 20) ** rng.random((size, length)) - 1)).astype(int)
            chosen = np.take_along_axis(
                rng.integers(topics, size=(size, 2)), (rng.random((size, length)) < 0.25) * 1, 1
            )
            file.writelines(" ".join(row) + "\n" for row in names[orders[chosen, ranks]].tolist())


def measured(*arguments: object, version: Path | None = None) -> common.Task:
    """`version` is the folder of another octis_atm."""
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=version)  # -m looks there first
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return {"Seconds": time.perf_counter() - start, "Peak GB": usage.ru_maxrss * 1024 / 1e9}


def fit(text: Path, model: str, topics: int, words: int, version: Path | None = None) -> common.Task:
    options = ["--model", model, "-k", topics, "--max-words", words, "--min-df", 1, "-o", f"{text}.model", "-fq"]
    return measured("-m", "octis_atm", "fit", text, *options, version=version)


def one_line(folder: Path) -> Iterator[common.Task]:
    """Commands on one story, under a model of reuters_raw with K=30. The median of five, with versions taking turns."""
    stories, versions = common.data_path("reuters_raw/reuters.jsonl").absolute(), {"This": None} | other_versions
    story = " ".join(octis_atm.read(stories)[1].split())
    (folder / "one.txt").write_text(f"{story}\n")
    pd.DataFrame({"title": ["A story"], "text": [story]}).to_csv(folder / "one.csv", index=False)
    for name, version in versions.items():
        measured("-m", "octis_atm", "fit", stories, "-k", 30, "-o", folder / name, "-fq", version=version)
    for job, *files in ["transform", "one.txt"], ["transform", "one.csv"], ["topics"], ["report", "one.txt"]:
        more = [
            *(folder / file for file in files),
            *(["-fqo", folder / "a.html"] if job == "report" else ["-q"] * len(files)),
        ]
        runs = [
            partial(measured, "-m", "octis_atm", job, folder / name, *more, version=at) for name, at in versions.items()
        ]
        yield {"Job": " ".join([job, *files])} | dict(zip(versions, common.side_by_side(5, *runs), strict=True))


def million_documents(folder: Path) -> Path:
    if not (text := folder / "million.txt").exists():
        generate(text, 1_000_000, 50_000)
    return text


def _fit_and_transform(text: Path, model: str, version: Path | None = None) -> Iterator[common.Task]:
    name = f"{version.name}: {model}" if version else model
    yield {"Job": f"{name} fit", **fit(text, model, 50, 50_000, version)}
    arguments = ["transform", f"{text}.model", text, "-o", text.with_suffix(".parquet"), "-fq"]
    yield {"Job": f"{name} transform", **measured("-m", "octis_atm", *arguments, version=version)}


def million(folder: Path) -> Iterator[common.Task]:
    """A million documents, 100 million tokens and 50,000 words, with K=50."""
    for model in ("atm", "etm"):
        yield from _fit_and_transform(million_documents(folder), model)


def report(folder: Path) -> Iterator[common.Task]:
    """The million documents from a file to a report, with every default. Another version only fits and transforms."""
    text = million_documents(folder)
    yield {"Job": "report", **measured("-m", "octis_atm", "report", text, "-o", folder / "a.html", "--seed", 0, "-fq")}
    for version in other_versions.values():
        yield from _fit_and_transform(text, "atm", version)


def interrupts(folder: Path) -> Iterator[common.Task]:
    """Ctrl-C at several moments in the fit of a million documents, and the seconds until the command has ended."""
    text = million_documents(folder)
    for model, moments in ("atm", (3, 7, 9, 11, 13, 20)), ("etm", (12, 20)):
        for moment in moments:
            (saved := folder / "stopped.model").unlink(missing_ok=True)
            arguments = ["fit", text, "--model", model, "-k", 50, "--max-words", 50_000, "-o", saved, "-q"]
            process = subprocess.Popen([*common.COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
            time.sleep(moment)
            process.send_signal(signal.SIGINT)
            seconds, status = common.timed(process.wait)
            yield {"Model": model, "At second": moment, "Seconds": seconds, "Status": status, "Saved": saved.exists()}


def tenfold(folder: Path) -> Iterator[common.Task]:
    """Ten times the documents, the words or the topics."""
    for documents, words, topics in [
        (10_000, 3000, 20),
        (100_000, 3000, 20),
        (10_000, 30_000, 20),
        (10_000, 3000, 200),
    ]:
        generate(text := folder / "text.txt", documents, words)
        for model in ("atm", "etm"):
            yield {
                "Model": model,
                "Documents": documents,
                "Words": words,
                "K": topics,
                **fit(text, model, topics, words),
            }


def stop_words(folder: Path) -> Iterator[common.Task]:
    """ETM with K=50 on reuters_raw's 100,000 commonest words and bigrams, stop words left in."""
    script = f"""
import octis_atm
from sklearn.feature_extraction.text import CountVectorizer
vectorizer = CountVectorizer(ngram_range=(1, 2), max_features=100_000, token_pattern=r"\\b[a-z]{{2,}}\\b")
counts = vectorizer.fit_transform(octis_atm.read({str(common.data_path("reuters_raw/reuters.jsonl"))!r}))
octis_atm.ETM(50, seed=0, progress=False).fit(counts, vocabulary=vectorizer.vocabulary_).save({str(folder / "m")!r})
"""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    row, model = measured("-c", script), octis_atm.load(folder / "m")
    stop_counts = [sum(set(word.split()) <= ENGLISH_STOP_WORDS for word in words) for words in model.top_words()]
    print(*(", ".join(words) for words in model.top_words()[::5]), sep="\n")
    yield row | {
        "Diversity": model.fitted.diversity,
        "Topics with 7+ content words of 10": sum(n <= 3 for n in stop_counts),
    }


def draws(folder: Path) -> Iterator[common.Task]:
    """200 draws from each default search space, half on titles and half on articles, at full length of training."""
    from skopt import Space

    corpora = [list(common.corpus(name))[:size] for name, size in (("M10", 500), ("BBC_News", 120))]
    for model in (octis_atm.ATM, octis_atm.ETM, octis_atm.NVDM, octis_atm.LEM):
        space, bad, warned = model.search_space(), 0, 0
        for draw, values in enumerate(Space(list(space.values())).rvs(200, random_state=0)):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", octis_atm.TrainingWarning)
                drawn = dict(zip(space, values, strict=True))
                fitted = model(10, seed=draw, progress=False, max_words=500, **drawn).fit(corpora[draw % 2])
            bad += not (np.isfinite(fitted.components_).all() and np.isfinite(fitted.document_topics_).all())
            warned += any(warning.category is octis_atm.TrainingWarning for warning in caught)
        yield {"Model": model.kind, "Draws": 200, "Not finite": bad, "Diverged or collapsed": warned}


SECTIONS = {
    section.__name__: section for section in (one_line, million, report, interrupts, tenfold, stop_words, draws)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--beside", type=lambda name: Path(name).resolve(), metavar="FOLDER")
    options = parser.parse_args()
    other_versions.update({options.beside.name: options.beside} if options.beside else {})
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sections or SECTIONS:
            table = common.markdown(list(SECTIONS[name](Path(scratch))), 2)
            print(f"## {name}\n\n{SECTIONS[name].__doc__}\n\n{table}", flush=True)
