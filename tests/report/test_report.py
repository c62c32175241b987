import shutil
from pathlib import Path

import pandas as pd
import pytest

from octis_atm import ATM, ETM, write_report
from octis_atm.report import plots

ATTACK = "</script></svg><script>window.attacked=1</script><img src=x onerror='window.attacked=1'>$\\bad{$"


@pytest.fixture
def page():
    """Headless Chromium, which must meet no error and fetch nothing."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        page, problems = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        yield page
    assert not problems


def test_one_command_gives_a_page_that_works(cli, texts, page):
    pd.DataFrame({"title": "A headline", "text": ["", *texts]}).to_csv("stories.csv", index=False)
    assert cli("report", "stories.csv", "-k", 4, "--seed", 0, "--num-iterations", 100)[:2] == (
        0,
        "stories-report.html\n",
    )
    page.goto(Path("stories-report.html").absolute().as_uri())
    assert "1 with no known word" in page.inner_text("header")
    shares = [float(text.strip("% ")) for text in page.locator(".share").all_inner_texts()]
    assert (shares == sorted(shares, reverse=True), sum(shares)) == (True, pytest.approx(100, abs=0.3))
    assert page.locator("figure svg").count() == 3

    page.fill("#search", "BEE1")
    rows = page.locator("details[data-topic]:visible")
    assert (rows.count(), page.inner_text("#found")) == (1, "1 of 4 topics match.")
    assert rows.locator(".hit").first.inner_text().startswith("bee1")
    topic = rows.get_attribute("data-topic")
    page.fill("#search", "zebra")
    assert rows.count() == 0

    page.click(f"#circle-{topic}")
    quotes = page.locator("blockquote:visible")
    assert quotes.count() == 3
    assert quotes.first.inner_text().count("bee") > 20


def test_users_text_stays_text(documents, page):
    table = pd.DataFrame({"text": [[ATTACK] * 9 + words if n % 4 == 0 else words for n, words in enumerate(documents)]})
    table = table.assign(id=ATTACK, title=ATTACK, label=ATTACK)
    write_report("a.html", ATM(4, seed=0, num_iterations=100).fit(table), table, title=ATTACK)
    page.goto(Path("a.html").absolute().as_uri())
    assert page.inner_text("h1") == ATTACK
    assert ATTACK in page.locator("#map text").all_text_contents()
    assert (page.evaluate("window.attacked"), page.locator("script").count(), page.locator("img").count()) == (
        None,
        2,
        0,
    )


def test_a_report_can_quote_no_document(cli, texts):
    Path("a.txt").write_text("\n".join(texts))
    ETM(1, 1).fit(texts).save("a.model")
    assert cli("report", "a.model", "-o", "alone.html")[0] == cli("report", "a.model", "a.txt", "--examples", 0)[0] == 0
    assert "<blockquote" not in Path("alone.html").read_text() + Path("a-report.html").read_text()


def test_plots_from_python(documents):
    model = ETM(9, 3, seed=0).fit(documents)
    assert len(plots.topic_shares(model).axes[0].patches) == len(plots.topic_map(model).axes[0].patches) == 9
    assert {text.get_text() for text in plots.word_map(model, [2], 5).axes[0].texts} == set(model.top_words(5)[2])
    assert (
        plots.training_curves(model).axes[0].lines[0].get_ydata().tolist()
        == model.history_["reconstruction_loss"].tolist()
    )
