"""Generated data, and runs saved by the flow's stages without Prefect."""

from datetime import date

import numpy as np
import polars as pl

from edgesieve.cli.main import main
from edgesieve.pipeline import Runner
from edgesieve.reports import write_report
from edgesieve.runs.folder import locked
from edgesieve.runs.history import look_back
from edgesieve.runs.load import load
from edgesieve.runs.stages import select_and_save
from edgesieve.settings import load_settings

QUICK = {"trials": 12, "samples": 100, "blocks": 8, "audit": False, "risk_free": 0}
SHARPES = {"Alpha": 2.6, "Beta": 2.3, "Gamma": 2.0, "Delta": 0.0, "Echo": 0.0, "Foxtrot": -0.5}


def monthly(months=120, end=date(2024, 12, 31), seed=0):
    """Six strategies at 10% volatility, three of them with a large edge."""
    rng = np.random.default_rng(seed)
    starts = np.datetime64(end, "M") + np.arange(2 - months, 2)
    columns = {
        name: (0.1 * (sharpe / 12 + rng.standard_normal(months) / 12**0.5)).round(6)
        for name, sharpe in SHARPES.items()
    }
    return pl.DataFrame({"date": starts.astype("datetime64[D]") - 1, **columns})


class Watched(Runner):
    """Keeps each stage's result, and lays out the report only where a test reads it."""

    def __init__(self, report):
        self.report, self.results = report, {}

    def __call__(self, stage, *args, **kwargs):
        if stage is write_report and not self.report:
            return (args[1] / "report.pdf").write_bytes(b"%PDF-\n.\nnot laid out, to save time")
        self.results[stage] = stage(*args, **kwargs)
        return self.results[stage]


def save(folder, data, *, email=False, draft=False, report=False, **given):
    """Write the data to `folder`, and a run on it to `folder/runs`. Returns it and its history."""
    data.write_csv(folder / "returns.csv")
    settings = load_settings(
        **{"inputs": folder / "returns.csv", "out": folder / "runs"} | QUICK | given
    )
    runner = Watched(report)
    with locked(settings):
        run, _ = select_and_save(load(settings, draft=draft, email=email), runner)
    return run, runner.results[look_back]


def command(capsys, *words):
    """The exit code and everything printed."""
    code = main([str(word) for word in words])
    printed = capsys.readouterr()
    return code, printed.out + printed.err


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
