"""The pages whose snippets build on each other, and so run in order, on a table with groups and dates."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
from corpora import python

DOCS = Path(__file__).parents[2] / "docs"


def run_page(name):
    """All that its Python prints, and then all that its commands print."""
    page = (DOCS / name).read_text(encoding="utf-8")
    code, commands = ("".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)) for language in ("py", "sh"))
    printed, path = python(code).stdout, f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return printed + subprocess.check_output(["bash", "-ec", commands], env=os.environ | {"PATH": path}, text=True)


def test_the_page_on_findings(table):
    table.to_csv("stories.csv", index=False)
    assert "north has more of" in run_page("findings.md")
    assert "Oil" in set(pd.read_excel("stories.xlsx")["topic_name"])


def test_the_tutorial_reaches_its_finding(data):
    Path("reuters.jsonl").symlink_to(data / "reuters_raw/reuters.jsonl")
    printed = run_page("tutorial.md")
    finding = (
        r"“Armed conflict” rose to (.*?)% of the words in the week of 19 October 1987, against (.*?)% before\.(.*)"
    )
    during, before, words = re.search(finding, printed).groups()
    assert 2.5 < float(during) / float(before) < 4.5
    assert "attack" in words
    assert pd.read_excel("conflict.xlsx")["text"].head(20).str.contains("Iran").mean() > 0.5
    assert "Armed conflict" in Path("report.html").read_text(encoding="utf-8")
