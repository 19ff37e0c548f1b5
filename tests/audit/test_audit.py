"""The audit of whole selections, and its pages in the report."""

import json
import subprocess
import sys
from datetime import date
from itertools import product

import numpy as np
import polars as pl
import pytest
from pypdf import PdfReader
from pytest import approx

import edgesieve
from edgesieve import stats
from edgesieve.replay import replay
from edgesieve.reports import write_replay_report, write_report
from edgesieve.reports.document import render
from edgesieve.reports.views.report import Report

GRID = list(product(range(10, 80, 10), range(100, 800, 100)))
HOSTILE = "<b>$x_y_z$ & co"


def select(data, **settings):
    return edgesieve.select(data, **{"risk_free": 0, "benchmark": "cash"} | settings)


def audited(data, trials="all", **settings):
    selection = select(data, trials=trials, audit=True, samples=200, **settings)
    json.dumps(selection.to_dict(), allow_nan=False)
    return selection


def pages(selection, folder):
    reader = PdfReader(write_report(selection, folder, audit=selection.audit))
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def sections(selection):
    """The text of the audit's sections, without the cost of a PDF."""
    report = Report(selection, audit=selection.audit)
    return render("audit", report=report, selection=selection).striptags()


@pytest.fixture(scope="module")
def edges(monthly):
    """Three real edges among twenty."""
    means = np.r_[0.014, 0.012, 0.01, np.zeros(17)]
    return monthly(np.random.default_rng(0).normal(means, 0.03, (120, 20)))


@pytest.fixture(scope="module")
def sweep(monthly):
    """A hill with its top at (50, 500), and a spike at (20, 200)."""
    rng, points = np.random.default_rng(1), np.array(GRID)
    means = 0.012 * np.exp(-(((points - [50, 500]) / [10, 100]) ** 2).sum(1) / 8)
    means[GRID.index((20, 200))] = 0.025
    shared = rng.normal(0, 0.02, (144, 1))
    values = means + shared - shared.mean() + rng.normal(0, 0.003, (144, len(GRID)))
    names = [f"ma_{fast}_{slow}" for fast, slow in GRID]
    roster = pl.DataFrame({"strategy": names, "fast": points[:, 0], HOSTILE: points[:, 1]})
    return monthly(values, names), roster


def test_the_audit_changes_nothing_else(edges):
    plain, document = select(edges, trials=40, samples=200), audited(edges, 40).to_dict()
    assert plain.audit is None
    assert document.pop("audit")["findings"]
    assert document == plain.to_dict()


def test_score_imports_the_audit_only_when_asked(edges, tmp_path):
    edges.write_csv(tmp_path / "a.csv")
    script = (
        "import sys; from edgesieve.cli.main import main\n"
        "words = ['score', 'a.csv', '--trials', '40', '--risk-free', '0']\n"
        "main(words)\n"
        "assert not {'edgesieve.audit.research', 'edgesieve.stats.snooping'} & sys.modules.keys()\n"
        "main([*words, '--audit'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.count(b"At 40 trials the evidence is")) == (0, 1)


def test_a_holding_fails_at_exactly_the_stated_count(edges):
    def dsr(name, trials):
        rows = select(edges, trials=trials, samples=100).strategies
        return rows.filter(strategy=name)["dsr"][0]

    holding = max(audited(edges, 40).audit.counts.holdings, key=lambda holding: holding.dsr)
    assert (
        dsr(holding.strategy, holding.fails_at) < 0.5 <= dsr(holding.strategy, holding.fails_at - 1)
    )


def test_each_count_gives_what_a_selection_with_it_would(edges):
    cases = audited(edges, 40).audit.counts.cases
    assert [case.trials for case in cases] == [20, 40, 120, 400, 4000]
    for case in cases[::2]:
        real = select(edges, trials=case.trials, samples=200)
        assert case.edge_probability == approx(real.forecast.edge_probability, abs=0.1)


def test_survivors_look_like_luck_and_get_no_snooping_tests(monthly):
    noise = np.random.default_rng(2).normal(0, 0.03, (96, 300))
    audit = audited(monthly(noise[:, np.argsort(noise.mean(0))[-18:]]), 300).audit
    assert audit.searches == ()
    assert audit.best.probability > 0.05
    assert audit.best.median == approx(stats.luck(300, 96, None, 12).median_best_sharpe, rel=0.15)
    assert "no better than luck" in audit.noise_pbo.in_words
    assert (audit.backtests, audit.surfaces) == (None, ())


def test_the_search_is_tested_against_zero_or_a_benchmark(edges):
    (zero,) = audited(edges).audit.searches
    assert zero.spa < 0.05
    assert "s000" in zero.superior
    assert set(zero.superior) <= {"s000", "s001", "s002"}
    index = pl.Series("index", np.random.default_rng(6).normal(0.012, 0.03, len(edges)))
    levered = edges.select("date", pl.nth(range(4, 10)) / 10 + 2 * index - 0.002, index)
    (search,) = audited(levered, benchmark="index").audit.searches
    assert (search.benchmark, search.superior) == ("index", ())
    assert search.spa > 0.5


def test_a_retired_strategy_without_a_record_rules_the_search_tests_out(edges):
    roster = pl.DataFrame({"strategy": ["gone"], "status": ["retired"]})
    assert audited(edges, roster=roster).audit.searches == ()


def test_every_watched_strategy_has_a_wait(sweep):
    selection = audited(sweep[0], 5000)
    watched = selection.strategies.filter(tier="watch")
    waits = watched.join(selection.audit.waiting.strategies, "strategy")
    assert len(waits) == len(watched) > 0
    assert ((waits["to_proven"] == 0) == (waits["dsr"] >= 0.95)).all()


def test_overfitted_backtests_are_exposed(monthly):
    rng, names = np.random.default_rng(3), [HOSTILE, *(f"s{n}" for n in range(11))]
    values = rng.normal(0, np.linspace(0.01, 0.04, 12), (240, 12))
    values[:120] += 0.8 * values.std(0)
    values[120:, 0] += 0.008
    roster = pl.DataFrame({"strategy": names, "incubation_start": date(2010, 1, 1)})
    selection = audited(monthly(values, names), 30, roster=roster)
    backtests = selection.audit.backtests
    first = backtests.strategies.row(0, named=True)
    assert (first["strategy"], first["agreement"], backtests.worse) == (HOSTILE, "agrees", 11)
    assert first["backtest"] == approx(
        values[:120, 0].mean() / values[:120, 0].std(ddof=1) * 12**0.5
    )
    assert backtests.predictions["volatility"].correlation > 0.9
    text = sections(selection)
    assert "Backtest against incubation" in text
    assert f"luck explains least is {HOSTILE}," in text
    assert "Plateau or peak" not in text


def test_a_holding_on_a_spike_is_named_on_page_one(sweep, tmp_path):
    selection = audited(sweep[0], roster=sweep[1])
    (surface,) = selection.audit.surfaces
    assert (surface.peak.strategy, surface.peak.isolated) == ("ma_20_200", True)
    assert surface.middle.strategy == "ma_50_500"
    first, *others = pages(selection, tmp_path)
    assert "with nearby settings: ma_20_200" in first
    assert "Hansen" in " ".join(others)
    assert "Backtest against incubation" not in " ".join(others)


def test_rules_are_parted_by_group_or_by_a_text_column(sweep):
    data, roster = sweep
    roster = roster.select("strategy", "fast", rule=pl.format("slow {}", pl.col(HOSTILE)))
    for column in ("rule", "group"):
        selection = audited(data, roster=roster.rename({"rule": column}))
        assert [(s.variants, s.parameters) for s in selection.audit.surfaces] == [
            (7, ("fast",))
        ] * 7
    assert "slow 200:" in sections(selection)


def test_numbers_that_describe_unrelated_strategies_make_no_surface(edges):
    roster = pl.DataFrame({"strategy": edges.columns[1:], "assets": range(20), "fee": [1, 2] * 10})
    assert audited(edges, roster=roster).audit.surfaces == ()
    assert audited(edges, roster=roster.drop("assets")).audit.surfaces == ()


def test_the_replay_shows_whether_parameters_stay_put(sweep, monthly, tmp_path):
    data, roster = sweep
    settings = {
        "roster": roster,
        "trials": "all",
        "samples": 100,
        "replay_window": 4,
        "risk_free": 0,
        "benchmark": "cash",
    }
    noise = monthly(np.random.default_rng(4).normal(0, 0.02, (144, 49)), data.columns[1:])
    steady, wandering = (replay(frame, replay_every=24, **settings) for frame in (data, noise))
    assert steady.parameters[0].steady
    assert set(steady.parameters[0].strategies) == {"ma_20_200"}
    assert "wander" in wandering.parameters[0].in_words
    text = "".join(p.extract_text() for p in PdfReader(write_replay_report(steady, tmp_path)).pages)
    assert "stay put" in text


@pytest.mark.parametrize("case", ["one", "losers", "retired", "money", "ragged", "a trillion"])
def test_awkward_universes_get_a_report(case, monthly):
    values, settings = np.random.default_rng(5).normal(0.004, 0.02, (48, 9)), {}
    if case == "one":
        values = values[:12, :1]
    elif case == "losers":
        values -= 0.03
    elif case == "retired":
        names = monthly(values).columns[1:]
        settings = {"roster": pl.DataFrame({"strategy": names, "status": "retired"})}
    elif case == "money":
        values, settings = values * 1e5, {"unit": "pnl", "incubation_start": "2002-01-01"}
    elif case == "ragged":
        values[np.arange(48)[:, None] < 5 * np.arange(9)] = np.nan
    else:
        settings = {"trials": 10**12}
    selection = audited(monthly(values), **settings)
    text = sections(selection)
    assert selection.audit.counts.in_words in text
    assert not {"nan", "inf", "None"} & set(text.replace(".", " ").replace(",", " ").split())


def test_published_anomalies_lose_about_half(shared):
    data, roster = (shared / f"data/anomalies_{end}.csv" for end in ("monthly_percent", "roster"))
    backtests = audited(data, 400, roster=roster, unit="percent").audit.backtests
    assert 0.35 < backtests.decay < 0.65
    assert (
        backtests.predictions["volatility"].correlation
        > backtests.predictions["return"].correlation
    )
