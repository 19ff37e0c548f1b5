from pathlib import Path

import numpy as np
import polars as pl
import pytest

import edgesieve
from edgesieve.cli.main import main
from edgesieve.demo import survivors


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data files beside the checkout; they cannot be shipped."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the third-party data files are not here")
    return folder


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


@pytest.fixture(scope="session")
def monthly():
    """Turns periods x strategies into a frame of month ends from January 2000."""

    def frame(values, names=None):
        names = names or [f"s{column:03}" for column in range(values.shape[1])]
        starts = np.datetime64("2000-02") + np.arange(len(values))
        dates = pl.Series("date", starts.astype("datetime64[D]") - 1)
        return pl.DataFrame(values, names, orient="row").fill_nan(None).insert_column(0, dates)

    return frame


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `edgesieve` in an empty folder, and gives its exit code and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        printed = capsys.readouterr()
        return code, printed.err if code else printed.out

    return run


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a line in an empty folder, checks its exit code, and gives both of its outputs."""
    monkeypatch.chdir(tmp_path)

    def command(line, code=0):
        assert main(line.split()) == code
        return "".join(capsys.readouterr())

    return command


@pytest.fixture
def eager_workers(monkeypatch):
    """Two local workers start for any work, on any machine."""
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr("edgesieve.workers.local.SECONDS_FOR_A_WORKER", 1e-12)


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a frame under a name, and returns the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pl.DataFrame):
            writers = {".parquet": content.write_parquet, ".xlsx": content.write_excel}
            writers.get(path.suffix, content.write_csv)(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
