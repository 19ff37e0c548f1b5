import numpy as np
import polars as pl
import pytest

from edgesieve.cli.main import main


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
