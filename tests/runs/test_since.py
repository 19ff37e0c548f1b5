"""What happened since the last advice, the alarms, and that no extra run erases either."""

import json

import numpy as np
import polars as pl
import pytest

from edgesieve.mail import message
from edgesieve.runs.history import opening
from edgesieve.settings.operation import Email
from tests.mail.mailbox import attachments
from tests.runs.support import command, monthly, save

DATA = monthly()
SIZED = {"unit": "pnl", "capital": 1_000_000, "target_volatility": 0.1}
EMAIL = Email(host="127.0.0.1", sender="sieve@example.com", to=["desk@example.com"])


def ending(data, **last):
    """The data, with these values in its last row."""
    is_last = pl.int_range(pl.len()) == pl.len() - 1
    return data.with_columns(
        pl.when(is_last).then(value).otherwise(name).alias(name) for name, value in last.items()
    )


def daily(days):
    rng = np.random.default_rng(3)
    values = 0.1 * (np.array([3.5, 3.2, 3.0, 0, 0, 0]) / 252 + rng.normal(0, 252**-0.5, (1000, 6)))
    dates = np.busday_offset("2020-01-01", np.arange(1000))
    return pl.DataFrame(values, DATA.columns[1:]).insert_column(0, pl.Series("date", dates))[:days]


def test_a_loss_in_money_is_told_first_with_its_cause(tmp_path, capsys, monkeypatch):
    money = DATA.with_columns(pl.exclude("date") * 50_000)
    first = save(tmp_path, money.head(119), **SIZED)[0]
    fallen = ending(money, Alpha=-9_000.0, Beta=100.0, Gamma=200.0)
    run, history = save(tmp_path, fallen, report=True, **SIZED)
    gains = {row.strategy: row.units * fallen[row.strategy][-1] for row in first.holdings}
    result = history.result
    assert {cause.strategy: cause.gain for cause in result.causes} == pytest.approx(gains)
    assert result.gain == pytest.approx(sum(gains.values())) and result.standing == "far below"
    book = json.loads((first.folder / "result.json").read_text())["books"]["advised"]
    assert result.expected == pytest.approx(book["profit"] / 12)
    month = 1.2816 * book["volatility"] / 12**0.5
    assert month < result.high - result.expected < 1.05 * month
    assert f"lost {-result.gain:,.0f}" in result.in_words
    assert f"Alpha lost {-gains['Alpha']:,.0f}" in result.in_words

    mail = message.report(run, EMAIL)
    assert mail.get_body(["plain"]).get_content().splitlines()[1].strip() == result.in_words
    assert set(attachments(mail)) == {"report.pdf", "report.xlsx", "weights.csv", "trades.csv"}
    assert opening(run)[0] == [result.in_words]
    monkeypatch.chdir(tmp_path)
    assert command(capsys, "diff")[1].startswith(result.in_words)


def test_the_email_lists_the_orders_and_each_cut_level(tmp_path):
    (tmp_path / "roster.csv").write_text("strategy,held\nFoxtrot,0.25\n")
    run = save(tmp_path, DATA, roster=tmp_path / "roster.csv")[0]
    text = message.report(run, EMAIL).get_body(["plain"]).get_content()
    assert "Foxtrot - 25.0% to 0.0% - Close." in text and "What you hold, 1 position," in text
    assert all(f"cut at {-row.bad_drawdown:.1%} below" in text for row in run.holdings)


def test_the_causes_of_a_compounded_return_add_up(tmp_path):
    first = save(tmp_path, DATA.head(108))[0]
    result = save(tmp_path, DATA)[1].result
    months = sum(DATA[row.strategy].tail(12) * row.weight for row in first.holdings)
    assert result.gain == pytest.approx((1 + months).product() - 1)
    assert sum(cause.gain for cause in result.causes) == pytest.approx(result.gain)
    assert result.causes[0].gain == max(cause.gain for cause in result.causes)


def test_cash_and_unsized_advice_have_a_result_too(tmp_path):
    noise = DATA.select("date", "Delta", "Echo", "Foxtrot")
    save(tmp_path, noise.head(119))
    assert save(tmp_path, noise)[1].result.in_words.endswith("was to hold cash.")
    money, elsewhere = DATA.with_columns(pl.exclude("date") * 50_000), tmp_path / "money"
    elsewhere.mkdir()
    save(elsewhere, money.head(119), unit="pnl")
    result = save(elsewhere, money, unit="pnl")[1].result
    assert "about one contract of each" in result.in_words
    assert 2_000 < result.high - result.expected < 5_000  # three units of 1,443 a month each


def test_a_slow_fall_is_an_alarm_once_it_passes_the_printed_level(tmp_path):
    rows, peaked = pl.int_range(120), ending(DATA.head(114), Alpha=0.09)
    first = save(tmp_path, peaked)[0]
    level = next(row.bad_drawdown for row in first.holdings if row.strategy == "Alpha")
    slide = pl.concat([peaked, DATA.tail(6)]).with_columns(
        Alpha=pl.when(rows < 114).then("Alpha").otherwise(0.2 * level),
        Beta=pl.when(rows < 114).then("Beta").otherwise(0.01),
    )
    assert not save(tmp_path, slide.head(117))[1].breaches
    for _ in range(2):
        run, history = save(tmp_path, slide)
        (breach,) = history.breaches
        assert (breach.strategy, breach.since) == ("Alpha", first.as_of)
        assert breach.limit == pytest.approx(level)
        assert breach.fall == pytest.approx((1 + 0.2 * level) ** 6 - 1)
        assert message.subject(run).startswith("[switch off 1 holding]")


@pytest.mark.parametrize("extra_days", [980, 981, 990, 999, 1000])
def test_no_extra_run_erases_the_alarm_or_the_result(tmp_path, extra_days):
    advice = save(tmp_path, daily(980))[0]
    victim = advice.holdings[-1].strategy
    crashed = ending(daily(1000), **{victim: -0.24})
    extra = save(tmp_path, crashed.head(extra_days), max_positions=1)[0]
    assert victim not in [row.strategy for row in extra.holdings]
    history = save(tmp_path, crashed)[1]
    assert [breach.strategy for breach in history.breaches] == [victim]
    (told,) = [
        past for past in (history.result, history.superseded) if past and past.run == advice.id
    ]
    assert (told.standing, told.causes[0].strategy) == ("far below", victim)


def test_a_holding_that_was_sold_a_month_ago_raises_no_alarm(tmp_path):
    victim = save(tmp_path, DATA.head(118))[0].holdings[-1].strategy
    save(tmp_path, DATA.head(119), max_positions=1)
    history = save(tmp_path, ending(DATA, **{victim: -0.4}))[1]
    assert not history.breaches and history.superseded is None


def test_the_last_emailed_advice_is_watched_until_another_is_emailed(tmp_path):
    victim = save(tmp_path, DATA.head(118), email=True)[0].holdings[-1].strategy
    save(tmp_path, DATA.head(119), max_positions=1)
    history = save(tmp_path, ending(DATA, **{victim: -0.4}))[1]
    assert [breach.strategy for breach in history.breaches] == [victim]
