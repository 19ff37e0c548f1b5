import pytest

import edgesieve
from edgesieve.demo import survivors


@pytest.fixture(scope="session")
def returns():
    return survivors.generate()[0]


@pytest.fixture(scope="session")
def chosen(returns):
    return edgesieve.select(returns, trials=75)


@pytest.fixture
def returns_file(returns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    returns.write_csv("returns.csv")
    return "returns.csv"
