"""`edgesieve monitor`, against a real SMTP server. Each call starts afresh, as after a restart."""

import json
import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from edgesieve.mail import delivery
from tests.mail.mailbox import SENDER, Mailbox
from tests.runs.support import monthly, save

DATA = monthly()
CALM = dict.fromkeys(DATA.columns[1:], 0.01)


def write(*months):
    """The advice's data, then a month for each dictionary of returns; the others are calm."""
    later = [{"date": date(2025, n, 28)} | CALM | month for n, month in enumerate(months, 1)]
    pl.concat([DATA, pl.DataFrame(later, DATA.schema)]).write_csv("returns.csv")


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delivery, "FIRST_PAUSE", 0.0)
    box = Mailbox(tmp_path).start()
    for name, value in box.environment.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "edgesieve.toml").write_text(
        f'inputs = ["returns.csv"]\n[email]\nhost = "127.0.0.1"\nport = {box.port}\nretries = 0\n'
        f'sender = "{SENDER}"\nto = ["a@example.com", "b@example.com"]\n'
    )
    box.advice = save(tmp_path, DATA)[0]
    yield box
    box.stop()


def subjects(box, address="a@example.com"):
    return [mail["Subject"] for mail in box.received if address in mail.recipients]


def test_each_breach_is_emailed_once_and_nothing_else_at_all(box, command):
    fall, more, back = {"Alpha": -0.3}, {"Alpha": -0.05}, {"Alpha": 0.7}
    write({"Foxtrot": -0.5})  # which is not held
    assert "none of 3 holdings" in command("monitor")[1] and not box.received
    write(fall)
    assert "1 of 3 holdings" in command("monitor", "--no-email")[1] and not box.received
    for months in ([fall], [fall], [fall, more], [more, fall]):  # the last is a revision
        write(*months)
        assert command("monitor")[0] == 0
    assert subjects(box) == ["edgesieve: [past its cut level] Alpha"]
    level = next(row.bad_drawdown for row in box.advice.holdings if row.strategy == "Alpha")
    assert f"cut level of {-level:.1%} on 2025-01-28" in box.received[0].get_content()
    for months in ([fall, more | {"Beta": -0.3}], [fall, more, back, fall]):
        write(*months)
        command("monitor")
    assert [subject.split()[-1] for subject in subjects(box)] == ["Alpha", "Beta", "Alpha"]
    assert subjects(box, "b@example.com") == subjects(box)


def test_an_alarm_outlives_an_outage_even_if_the_strategy_recovers(box, command):
    write({"Alpha": -0.3})
    box.stop()
    code, printed = command("monitor")
    assert code == 3 and "The alarm is kept" in printed
    box.start()
    write({"Alpha": -0.3}, {"Alpha": 0.7})
    assert command("monitor")[0] == command("monitor")[0] == 0
    assert len(subjects(box)) == 1


def test_one_refused_recipient_does_not_repeat_the_alarm_for_the_other(box, command):
    write({"Alpha": -0.3})
    box.recipient_replies = {"a@example.com": ["550 no such user"] * 2}
    assert [command("monitor")[0] for _ in range(4)] == [3, 3, 0, 0]
    assert len(subjects(box)) == len(subjects(box, "b@example.com")) == 1


def test_a_later_experiment_neither_drops_a_holding_nor_repeats_its_alarm(box, command, tmp_path):
    victim = box.advice.holdings[-1].strategy
    save(tmp_path, DATA, max_positions=1)
    write({victim: -0.3})
    command("monitor")
    save(tmp_path, pl.read_csv("returns.csv", try_parse_dates=True))
    command("monitor")
    assert subjects(box) == [f"edgesieve: [past its cut level] {victim}"]


def test_what_the_roster_holds_is_checked_and_what_is_gone_is_named(box, command, tmp_path):
    (tmp_path / "roster.csv").write_text("strategy,held\nDelta,0.1\n")
    write({"Delta": -0.6})
    pl.read_csv("returns.csv").drop("Beta").write_csv("returns.csv")
    found = json.loads(command("monitor", "--roster", "roster.csv", "--json")[1])
    assert [row["strategy"] for row in found["holdings"] if row["crossed"]] == ["Delta"]
    assert found["unchecked"] == ["Beta"] and "Beta" in found["in_words"]


def test_nothing_to_watch_and_a_damaged_ledger_say_what_to_do(box, command, tmp_path):
    code, printed = command("monitor", "--out", "elsewhere")
    assert code == 2 and "edgesieve run" in printed
    (tmp_path / "runs/monitor.json").write_text("{")
    code, printed = command("monitor")
    assert code == 2 and "Remove it" in printed


def test_it_sends_without_prefect_or_a_selection(box):
    write({"Alpha": -0.3})
    script = (
        "import sys; from edgesieve.cli.main import main; main(['monitor']);"
        "assert not {'prefect', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert len(subjects(box)) == 1
