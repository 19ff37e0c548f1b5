import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edgesieve import InputError
from edgesieve.cli.main import COMMANDS, main
from edgesieve.settings import Settings, load_settings


def test_a_flag_overrides_the_file_whose_paths_are_its_own(returns, tmp_path, capsys):
    returns.write_csv(tmp_path / "returns.csv")
    config = tmp_path / "edgesieve.toml"
    config.write_text('inputs = ["returns.csv"]\ntrials = 75\nmax_positions = 5\n', "utf-8-sig")
    assert main(["score", "--config", str(config), "--max-positions", "3", "--risk-free", "0"]) == 0
    assert "into 3 strategies" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_position = 3", "Did you mean `max_positions`"),
        ("max_weight = 40", "`max_weight` = 40"),
        ("trials = 0", "whole number"),
        ("trials = 7.5", "whole number"),
        ("samples = 1000000000", "`samples`"),
        ("as_of = 20240131", "written as 2024-01-31"),
        ("capital = '250,000'", "no percent sign or thousands separator"),
        ("dask = 0", "`dask`"),
        ("trials = ", "line 1"),
    ],
)
def test_a_bad_setting_names_its_file_and_cause(tmp_path, text, message):
    config = tmp_path / "edgesieve.toml"
    config.write_text(text + "\n")
    with pytest.raises(InputError, match=message) as error:
        load_settings(config)
    assert str(config) in str(error.value)


def test_missing_trials_exit_with_code_two(returns_file, capsys):
    assert main(["score", returns_file]) == 2
    assert "--trials" in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert COMMANDS[command][:20] in capsys.readouterr().out


def test_score_loads_nothing_heavy_and_writes_nothing(returns_file, tmp_path):
    heavy = {"prefect", "matplotlib", "weasyprint", "scipy.stats", "distributed"}
    program = (
        "import sys; from edgesieve.cli.main import main;"
        f"sys.exit(main(['score', {returns_file!r}, '--trials', '75'])"
        f" or ' '.join({heavy!r} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == [returns_file]


def test_every_setting_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    missing = [
        n for n in Settings.model_fields if f"`{n}`" not in manual and f"[{n}]" not in manual
    ]
    assert not missing


def test_a_numpy_date_is_a_date():
    assert str(load_settings(as_of=np.datetime64("2024-01-31")).as_of) == "2024-01-31"
