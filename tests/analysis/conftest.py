import pandas as pd
import pytest
from corpora import QUICK, planted

import octis_atm


@pytest.fixture(scope="session")
def table():
    """Themes take turns: ant, bee, cat, dog. The north has all the ants, and the cats come in the last two months."""
    documents, themes = planted(480, 20)
    return pd.DataFrame(
        {
            "text": [" ".join(words) for words in documents],
            "theme": themes,
            "region": ["north" if row % 4 == 0 else ["south", "north"][row // 4 % 2] for row in range(480)],
            "date": [f"2021-{5 + row // 8 % 2 if row % 4 == 2 else 1 + row // 8 % 6:02}-15" for row in range(480)],
        },
        index=range(1000, 520, -1),
    )


@pytest.fixture(scope="session")
def model(table):
    """Its topics are named after their themes."""
    fitted = octis_atm.ATM(4, seed=0, progress=False).fit(table)
    return fitted.rename_topics(lambda words, texts: words[0][:3].title())


@pytest.fixture(scope="session", params=QUICK)
def any_model(request, table):
    return getattr(octis_atm, request.param.upper())(4, seed=0, progress=False, **QUICK[request.param]).fit(table)
