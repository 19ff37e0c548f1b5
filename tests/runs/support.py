"""Generated data, and runs saved by the flow's stages without Prefect."""

from datetime import date

import numpy as np
import polars as pl

from edgesieve.cli.main import main
from edgesieve.evidence import run_tests
from edgesieve.reports import write_report
from edgesieve.runs import record
from edgesieve.runs.folder import aside, locked
from edgesieve.runs.history import look_back
from edgesieve.runs.intake import take_in
from edgesieve.selection import decide
from edgesieve.settings import load_settings

QUICK = {"trials": 12, "samples": 100, "blocks": 8, "audit": False}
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


def save(folder, data, *, email=False, report=False, **given):
    """Write the data to `folder`, and a run on it to `folder/runs`. Returns it and its history."""
    data.write_csv(folder / "returns.csv")
    settings = load_settings(
        **{"inputs": folder / "returns.csv", "out": folder / "runs"} | QUICK | given
    )
    with locked(settings.out), aside(settings.out) as draft_folder:
        intake = take_in(settings)
        selection = decide(intake.prepared, run_tests(intake.prepared.field))
        draft = record.draft(intake, selection, draft_folder)
        history = look_back(intake, draft)
        if report:
            write_report(selection, draft_folder, history=history)
        else:
            draft.pdf.write_bytes(b"%PDF-\n.\nnot laid out, to save time")
        return record.seal(draft, {"history": history}, flow_run=None, email=email), history


def command(capsys, *words):
    """The exit code and everything printed."""
    code = main([str(word) for word in words])
    printed = capsys.readouterr()
    return code, printed.out + printed.err


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
