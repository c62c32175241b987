import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from octis_atm import ATM, write_report

SUBJECTS = {
    "crude": "oil oil OPEC crude barrel prices output quota refinery",
    "cooking": "oil olive garlic onion frying recipe pepper kitchen",
    "war": "war troops missile attack army border ceasefire soldier",
    "warrants": "warrant bond coupon issue maturity investor yield broker",
    "inflation": "prices inflation index wages consumer monthly statistics economist",
    "football": "football goal striker league referee stadium penalty coach",
    "weather": "rain storm flood forecast wind drought cloud thunder",
    "health": "doctor nurse hospital patient vaccine clinic surgery fever",
    "school": "teacher pupil lesson exam classroom homework library tutor",
    "travel": "flight airport luggage passport hotel tourist ticket pilot",
    "music": "guitar concert album singer piano melody orchestra drummer",
    "farming": "wheat harvest tractor barley farmer cattle orchard soil",
    "law": "court judge lawyer verdict appeal jury witness trial",
    "space": "rocket orbit planet satellite comet telescope astronaut moon",
}


@pytest.fixture(scope="session")
def stories():
    """More topics than fit without themes. The north has more weather, and war breaks out in July."""
    rng, rows = np.random.default_rng(0), []
    for number in range(1400):
        region, month = ["north", "south"][number % 2], 1 + number // 2 % 12
        extra = ["weather"] * 3 * (region == "north") + ["war"] * 4 * (month > 6)
        subject = rng.choice([*SUBJECTS, *extra])
        words = rng.choice(SUBJECTS[subject].split(), rng.choice([12, 70]))
        rows.append(("The " + ", the ".join(words) + ".", region, f"2021-{month:02}-15"))
    return pd.DataFrame([*rows, ("", "north", "2021-01-15")], columns=["text", "region", "date"])


@pytest.fixture(scope="session")
def model(stories):
    return ATM(len(SUBJECTS), seed=0, skip_copies=False, num_iterations=60, runs=2).fit(stories)


@pytest.fixture(scope="session")
def report(model, stories, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(path, model, stories, title="Our stories", by="region", over="date")
    return path


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file in headless Chromium, which must meet no error and fetch nothing."""
    pages, problems = [], []

    def visit(path, fragment="", width=1280, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(Path(path).absolute().as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not problems
