"""The manual's snippets and the examples run as printed."""

import inspect
import os
import pydoc
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import jedi
import pandas as pd
import pytest
from corpora import python

from octis_atm import ETM

pytest.importorskip("octis")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    pytest.param(language, code, id=f"{page.stem}-{language}")
    for page in PAGES
    for language, code in re.findall(r"```(python|bash|yaml)\n(.*?)```", page.read_text(), re.DOTALL)
]


@pytest.mark.parametrize(("language", "code"), SNIPPETS)
def test_a_snippet_runs(language, code, folder, texts, cli):
    shutil.copytree(folder, "my_dataset")
    pd.DataFrame({"text": texts}).to_csv("stories.csv", index=False)
    if language == "python":
        python(code)
    elif language == "bash":
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["bash", "-ec", code], check=True, env=os.environ | {"PATH": path})
    else:
        Path("config.yaml").write_text(code)
        assert cli("compare" if "models:" in code else "search", "config.yaml")[0] == 0


def example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_demo_finds_the_main_stories():
    *topics, last_line = example("demo.py").splitlines()
    assert (len(topics), "demo-report.html" in last_line) == (12, True)
    assert "300 documents were sorted" in Path("demo-report.html").read_text()
    for story in ({"palestinian", "israeli"}, {"bin", "laden"}, {"qantas", "workers"}):
        assert any(story <= set(re.findall(r"\w+", line.lower())) for line in topics)


def test_the_pipeline_example():
    assert "Qantas" in example("scikit_learn.py").splitlines()[0]


def test_the_search_example_is_killed_and_resumes(data):
    printed = example("octis_search.py", data / "BBC_News")
    assert "Killed after 3 trials" in printed
    assert float(re.search(r"Resumed to 6 trials; the best quality is (.*)\.", printed)[1]) > 0.15


@pytest.mark.parametrize("config", sorted(ROOT.glob("examples/*.yaml")), ids=lambda path: path.name)
def test_an_example_config_is_sound(config, folder, cli):
    Path("BBC_News").symlink_to(folder)
    assert cli("search", config, "--check")[0] == 0


def test_generated_files_are_current():
    for name, make in runpy.run_path(str(ROOT / "tools/generate.py"))["FILES"].items():
        assert make() == (ROOT / name).read_text(encoding="utf-8"), f"{name} is out of date: run make generate"


def test_an_editor_and_help_show_the_arguments():
    (call,) = jedi.Script("import octis_atm\noctis_atm.ETM(", project=jedi.Project(ROOT)).get_signatures()
    assert [parameter.name for parameter in call.params] == list(inspect.signature(ETM).parameters)
    assert "dropout: float=0.0" in [parameter.to_string() for parameter in call.params]
    shown = pydoc.render_doc(ETM, renderer=pydoc.plaintext)
    assert "dropout: float = 0.0" in shown
    assert "Dropout on the encoder's last hidden layer." in shown


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
