"""Start-up is most of a small job, so each job imports only the libraries that it needs."""

from pathlib import Path

import pandas as pd
import pytest
from corpora import QUICK, python

from octis_atm.estimators.catalog import CLASSES

HEAVY = {"torch", "sklearn", "pandas", "pyarrow", "matplotlib", "gensim", "scipy.special", "scipy.linalg"}
TABLES = {"pandas", "pyarrow"}
MATHEMATICS = {"scipy.special", "scipy.linalg"}


@pytest.fixture(scope="module")
def saved(texts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    for kind, model in CLASSES.items():
        model(4, seed=0, **QUICK[kind]).fit(texts).save(folder / f"{kind}.model")
    (folder / "a.txt").write_text("\n".join(texts))
    days = pd.date_range("2020-01-01", periods=len(texts))
    pd.DataFrame({"text": texts, "region": days.day % 2, "date": days}).to_csv(folder / "a.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def beside_the_models(saved, scratch_folders):
    for path in saved.iterdir():
        Path(path.name).symlink_to(path)


def heavy_imports(code, *arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    return HEAVY.intersection(python(f"{report}\n{code}", *arguments).stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("topics {}", set()),
        ("transform {} a.txt", set()),
        ("transform {} a.txt -o b.tsv -f", set()),
        ("transform {} a.csv --topic 1", TABLES),
        ("edit {} --merge 0,1 --rename 2=Bees --drop 3 -o b.model -f", set()),
        ("edit {} --reduce 2 -o b.model -f", MATHEMATICS),
        ("evaluate {} a.txt", set()),
        ("export {} a.txt -o out -f", TABLES),
        ("prevalence {} a.csv --by region --over date", TABLES | {"scipy.special"}),
        ("prevalence {} a.csv --by region --plot b.png -f", TABLES | {"scipy.special", "matplotlib"}),
        ("report {} a.txt -f", MATHEMATICS),
        ("report {} a.csv --by region --over date -f", TABLES | MATHEMATICS),
    ],
)
def test_a_command_that_applies_a_model(command, allowed):
    code = "from octis_atm.cli import main; assert not any(main(line.split()) for line in sys.argv[1:])"
    assert heavy_imports(code, *(command.format(f"{kind}.model") for kind in CLASSES)) <= allowed


def test_a_command_that_trains():
    code = "from octis_atm.cli import main; assert not main('report a.txt --num-iterations 5'.split())"
    assert heavy_imports(code) - MATHEMATICS == {"torch"}


def test_python_applies_a_model_without_torch():
    code = """
import octis_atm
documents = octis_atm.read("a.csv")
for name in sys.argv[1:]:
    model = octis_atm.load(name).merge_topics([0, 1]).rename_topics({0: "Insects"}).reduce_topics(2)
    model.transform(documents), model.documents_frame(documents), model.typical_documents(documents)
    model.prevalence(documents, by="region"), model.findings(documents, over="date"), model.hierarchy()
    model.score(documents), model.nearest_words(0), model.topics_frame(), model.save("b.model")
    octis_atm.write_report("a.html", model, documents, by="region")
"""
    assert heavy_imports(code, *(f"{kind}.model" for kind in CLASSES)) <= TABLES | MATHEMATICS | {"sklearn"}
