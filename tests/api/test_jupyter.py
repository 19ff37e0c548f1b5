"""The worked examples, and progress, in a real Jupyter kernel."""

import json
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[2] / "examples"


class Client(NotebookClient):
    """Also keeps each line of progress, which the notebook itself overwrites."""

    def process_message(self, message, cell, index):
        if message["content"].get("transient", {}).get("display_id"):
            cell.metadata.setdefault("progress", []).append(
                message["content"]["data"]["text/plain"]
            )
        return super().process_message(message, cell, index)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))

    def execute(*sources):
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
        Client(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
        return notebook.cells

    return execute


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("sweep", "{symbol for symbol, _, _ in selection.weights} == {'gold', 'crude'}"),
        (
            "managers",
            "pd.Series(selection.weights).dot(truth['alpha'][list(selection.weights)] > 0) > 0.7",
        ),
    ],
    ids=["sweep", "managers"],
)
def test_an_example_runs_shows_its_results_and_finds_the_truth(run, name, truth):
    notebook = nbformat.read(EXAMPLES / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    for cell in run(*sources, f"assert {truth}"):
        assert "stream" not in [output.output_type for output in cell.outputs]  # no warning
        if cell.source.endswith(".plot()"):
            assert ["image/png" in output.data for output in cell.outputs] == [True]
        elif cell.source.endswith(("selection", "replay", "audit", "overfitting")):
            assert "text/html" in cell.outputs[-1].data


def test_long_work_shows_progress_and_clears_it_and_short_work_shows_none(run):
    setup = """
import logging, edgesieve
from edgesieve.api import progress
from edgesieve.demo import survivors
returns, given = survivors.generate()[0], dict(trials=75, risk_free=0, benchmark="cash")
"""
    _, short, long, _ = run(
        setup,
        "progress.QUIET_SECONDS = 300; edgesieve.select(returns, **given);",
        "progress.QUIET_SECONDS = progress.SECONDS_BETWEEN_UPDATES = 0.005\n"
        "edgesieve.replay(returns, replay_start=2024, **given);",
        "log = logging.getLogger('edgesieve'); assert (log.level, log.handlers) == (0, [])",
    )
    assert short.outputs == []
    assert "decision 2 of" in json.dumps(long.metadata.progress)
    assert [output.data for output in long.outputs] == [{"text/plain": ""}]
