import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from pypdf import PdfReader

import edgesieve
from edgesieve.flows.own_server import launched
from tests.flows.desk import Desk
from tests.runs.support import command, contents, monthly, save

REFUSALS = """
import sys
from edgesieve.cli.main import main
for words in sys.argv[1:]:
    assert main(words.split()) == 2, words
assert "prefect" not in sys.modules
"""


def test_bad_input_exits_2_before_prefect_and_touches_nothing(tmp_path):
    save(tmp_path, monthly())
    lines = (tmp_path / "returns.csv").read_text().splitlines()
    (tmp_path / "twice.csv").write_text("\n".join([*lines, lines[5].replace("0.0", "0.1")]))
    (tmp_path / "infinite.csv").write_text("\n".join([*lines, "2025-01-31,inf,0,0,0,0,0"]))
    (tmp_path / "other.csv").write_text("\n".join(["date,a,b,c,d,e,f", *lines[1:]]))
    before = contents(tmp_path)
    cases = [f"run {name}.csv --trials 9" for name in ("absent", "twice", "infinite")]
    cases += ["run returns.csv", "run returns.csv --trials 2", "serve returns.csv", "demo --out ."]
    cases += ["run returns.csv --trials 9 --out returns.csv/runs"]
    cases += ["run returns.csv --trials 9 --replay --replay-start 2030"]
    cases += ["run other.csv --trials 9", f"run returns.csv --trials {10**400}"]
    environment = os.environ | {"PREFECT_HOME": str(tmp_path / "home")}
    subprocess.run(
        [sys.executable, "-c", REFUSALS, *cases], cwd=tmp_path, env=environment, check=True
    )
    assert contents(tmp_path) == before and not (tmp_path / "home").exists()


@pytest.mark.xdist_group("prefect")
def test_the_temporary_server_needs_its_login(monkeypatch, served):
    monkeypatch.setenv("PREFECT_HOME", served.environment["PREFECT_HOME"])  # its database is made
    with launched() as server:
        server.start()
        url = f"{server.wait()}/block_documents/filter"
        logins = (None, tuple(served.login().split(":")), tuple(server.login.split(":")))
        codes = [
            httpx.post(url, json={}, auth=each, trust_env=False).status_code for each in logins
        ]
    assert codes == [401, 401, 200]


def test_redirected_output_keeps_any_alphabet(tmp_path):
    desk = Desk(tmp_path, tmp_path / "home", PYTHONIOENCODING="cp1252")
    monthly().rename({"Alpha": "Прорыв"}).write_csv(tmp_path / "returns.csv")
    code, printed, _ = desk.do("score")
    assert code == 0 and "Прорыв" in printed


def test_trigger_says_when_nothing_is_serving(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    code, printed = command(capsys, "trigger", "--out", tmp_path)
    assert code == 1 and "edgesieve serve" in printed


def test_usage_reporting_is_off(tmp_path):
    check = (
        "import os, edgesieve.flows.selection, prefect.settings as s; c = s.get_current_settings();"
        "assert os.environ['DO_NOT_TRACK'] and not c.server.analytics_enabled;"
        "assert not c.cloud.enable_orchestration_telemetry"
    )
    environment = Desk(tmp_path, tmp_path / "home").environment
    environment.pop("DO_NOT_TRACK", None)
    assert subprocess.run([sys.executable, "-c", check], env=environment).returncode == 0


@pytest.mark.xdist_group("prefect")
def test_the_demo_gives_the_same_result_as_score_and_python(tmp_path, capsys):
    desk = Desk(tmp_path, "", HOME=str(tmp_path), USERPROFILE=str(tmp_path))
    del desk.environment["PREFECT_HOME"]
    code, printed, _ = desk.do("demo")
    assert [path.parent.name for path in tmp_path.glob("*/prefect.db")] == [".edgesieve"]
    pdf = Path(printed.splitlines()[-1])
    assert code == 0 and "Stale data" not in PdfReader(pdf).pages[0].extract_text()
    config = tmp_path / "edgesieve-demo" / "edgesieve.toml"
    result = json.loads(pdf.with_name("result.json").read_text())
    assert result == edgesieve.select(config=config).to_dict()
    assert (
        result
        == json.JSONDecoder().raw_decode(command(capsys, "score", "--json", "--config", config)[1])[
            0
        ]
    )
    assert json.loads(pdf.with_name("audit.json").read_text())
    assert command(capsys, "verify", "--config", config)[0] == 0
