"""What a selection found."""

import importlib
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from edgesieve.forecast.books import Books
from edgesieve.forecast.forecaster import Forecast
from edgesieve.forecast.predictive import Reselection
from edgesieve.forecast.verdict import Verdict
from edgesieve.portfolio.chart_data import MixRecord
from edgesieve.portfolio.sheets import Sheet, sheets
from edgesieve.portfolio.statement import Sizing
from edgesieve.scoring.chart_data import CrossValidation, cross_validation
from edgesieve.settings import Settings
from edgesieve.stats.cscv import Overfitting
from edgesieve.stats.display import Displayed
from edgesieve.text import count, listing, number, percent
from edgesieve.universe import Basis, Finding, Universe

if TYPE_CHECKING:
    from edgesieve.audit.research import Audit

FORMAT = 1
NO_FORECAST = dict.fromkeys(("sharpe", "low", "high", "naive_sharpe"))


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed):
    """The decision and its evidence. Sharpe ratios are annual."""

    as_of: date
    verdict: Verdict
    trials: int
    effective_trials: float
    periods_per_year: int
    unit: Literal["return", "pnl"]
    strategies: pl.DataFrame  # every input strategy: holdings first, then by rank
    forecast: Forecast | None  # None only when no strategy is eligible for money
    reselection: Reselection
    overfitting: Overfitting | None
    block_length: float
    sizing: Sizing
    trades: pl.DataFrame  # from the roster's `held` to the holdings
    overrides: pl.DataFrame  # the roster's pins, caps and bans
    warnings: tuple[Finding, ...]
    mix_record: MixRecord | None
    basis: Basis
    settings: Settings = field(compare=False)
    universe: Universe  # the records as held
    weigh_books: Callable[[], Books]  # put off until `books` is asked for
    audit: "Audit | None" = None  # only where it was asked for
    column_labels: Mapping[str, Hashable] = field(default_factory=dict)  # the caller's own, by name

    @property
    def holdings(self) -> pl.DataFrame:
        """The rows of `strategies` that get money."""
        return self.strategies.filter(pl.col("weight") > 0)

    @property
    def weights(self) -> dict[Hashable, float]:
        """The holdings' weights by the caller's own labels, tuples included."""
        rows = self.holdings.select("strategy", "weight").iter_rows()
        return {self.column_labels.get(name, name): weight for name, weight in rows}

    def to_pandas(self) -> Any:
        """`strategies`, less any benchmark, as a pandas frame indexed by the caller's labels."""
        pandas, table = (
            importlib.import_module("pandas"),
            self.strategies.remove(status="benchmark"),
        )
        index = pandas.Index([self.column_labels.get(name, name) for name in table["strategy"]])
        return pandas.DataFrame({each.name: each.to_numpy() for each in table}, index)

    @property
    def deployed(self) -> float:
        """The sum of the weights; the rest is cash."""
        return round(math.fsum(self.strategies["weight"]), 12)

    @property
    def mix_is_held(self) -> bool:
        """Otherwise the forecast is of the best mix on offer, and not of the holdings."""
        table = self.strategies
        return self.deployed > 0 and (table["mix"] > 0).equals(table["weight"] > 0)

    @property
    def pbo(self) -> float | None:
        return self.overfitting.pbo if self.overfitting else None

    @cached_property
    def books(self) -> Books:
        """The forecast and the risk of the roster's `held`, beside those of the advice."""
        return self.weigh_books()

    def sheets(self, names: Iterable[str], points: int = 120) -> dict[str, Sheet]:
        """These strategies' own records, each thinned to about so many points for drawing."""
        rows = self.strategies.filter(pl.col("strategy").is_in(list(names)))
        return sheets(self.universe, rows, self.settings.quit_drawdown, points)

    @cached_property
    def cross_validation(self) -> CrossValidation | None:
        result = self.overfitting
        return cross_validation(result, self.periods_per_year) if result else None

    @property
    def headline(self) -> str:
        """The verdict in one sentence."""
        barred = self.strategies.filter(~pl.col("eligible"), pl.col("dsr") >= 0.5).height
        scope = "open to new money" if barred else "here"
        evidence = {
            "strong": "The evidence of a real edge is strong",
            "weak": "A real edge is likely but not proven",
            "none": f"Nothing {scope} can yet be told from luck",
        }[self.verdict]
        holdings = count(len(self.holdings), "strategy", "strategies")
        if not self.deployed:
            blocked = self.verdict != "none"
            return (
                f"{evidence}{', but nothing fits the limits' * blocked}: keep all capital in cash."
            )
        pinned = self.overrides.filter(pl.col("pin") > 0)["strategy"]
        forced = self.holdings.filter(pl.col("strategy").is_in([*pinned, *self.sizing.frozen]))
        if len(forced) == len(self.holdings):
            but = ", but the limits block the best mix" * bool(self.sizing.blocked)
            return f"{evidence}{but}: hold only the {holdings} pinned or frozen."
        budget = "capital" if self.unit == "return" else "the risk budget"
        share = math.fsum(forced["weight"])
        aside = f" (including {percent(share)} pinned or frozen)" * bool(share)
        rest = "cash" if self.unit == "return" else "reserve"
        cash = f" and keep {percent(1 - self.deployed)} in {rest}" * (self.deployed < 0.995)
        return f"{evidence}: put {percent(self.deployed)} of {budget} into {holdings}{aside}{cash}."

    @property
    def ratio_name(self) -> str:
        """What the forecast and every strategy's `sharpe` are."""
        return self.basis.ratio_name

    @property
    def basis_in_words(self) -> str:
        """What was judged, in one line."""
        return self.basis.in_words(self.unit)

    @property
    def exposure_in_words(self) -> str | None:
        """The mix's alpha and betas, where there is a benchmark."""
        if not self.forecast or (alpha := self.forecast.alpha) is None:
            return None
        pairs = zip(self.forecast.betas, self.basis.benchmarks, strict=True)
        betas = listing([f"{number(beta)} to {name}" for beta, name in pairs], 6)
        gain = percent(alpha, 1) if self.unit == "return" else f"{number(alpha)} volatilities"
        return f"Fully deployed, its record shows an alpha of {gain} a year and a beta of {betas}."

    @property
    def pbo_in_words(self) -> str:
        if self.pbo is None:
            return "There are too few strategies or periods to tell whether the ranking holds up."
        return (
            "The best strategy in one half of the data fell to the bottom half in the other in "
            f"{percent(self.pbo)} of splits (PBO); one picked at random would in half of them."
        )

    @property
    def forecast_in_words(self) -> str:
        if not (forecast := self.forecast):
            return "There is no forecast, because no strategy is eligible for money."
        subject = "the portfolio" if self.mix_is_held else "the best mix on offer"
        lately = f" and its latest part {number(forecast.recent_sharpe)}" * forecast.faded
        return (
            f"Expect {self.basis.a_ratio} of {number(forecast.sharpe)} from {subject} "
            f"(80% interval {number(forecast.low)} to {number(forecast.high)}), "
            f"where its record shows {number(forecast.naive_sharpe)}{lately}."
        )

    @property
    def wider_in_words(self) -> str | None:
        """The price of concentration, where it is clearly worth saying."""
        if not (self.forecast and (wider := self.forecast.wider)):
            return None
        return (
            f"A wider portfolio is clearly better: {wider.positions} positions are forecast "
            f"{self.basis.a_ratio} of {number(wider.sharpe)} against "
            f"{number(self.forecast.sharpe)}, so consider raising max_positions."
        )

    def to_dict(self) -> dict[str, Any]:
        """The document that `result.json` and `score --json` hold."""
        return document_head(self) | {"strategies": list(document_rows(self))}

    def __repr__(self) -> str:
        return f"<Selection as of {self.as_of}: {self.headline} {self.forecast_in_words}>"


def document_rows(selection: Selection) -> Iterator[dict[str, Any]]:
    """The `strategies` of `Selection.to_dict`, one at a time."""
    rows = selection.strategies.with_columns(pl.col(pl.Date).cast(pl.String)).fill_nan(None)
    return rows.iter_rows(named=True)


def document_head(selection: Selection) -> dict[str, Any]:
    """The rest of `Selection.to_dict`."""
    forecast = plain(selection.forecast) or NO_FORECAST
    luck = {
        "bayesian_pbo": selection.reselection.pbo,
        "expected_decay": selection.reselection.decay,
    }
    return {
        "format": FORMAT,
        "as_of": selection.as_of.isoformat(),
        "verdict": selection.verdict,
        "headline": selection.headline,
        "deployed": selection.deployed,
        "trials": selection.trials,
        "effective_trials": selection.effective_trials,
        "periods_per_year": selection.periods_per_year,
        "unit": selection.unit,
        "basis": {"in_words": selection.basis_in_words, **plain(selection.basis)},
        "pbo": selection.pbo,
        "overfitting": plain(_overfitting(selection)),
        "block_length": selection.block_length,
        "forecast": forecast | plain(luck),
        "sizing": plain(selection.sizing),
        "books": {"in_words": selection.books.in_words, **plain(selection.books)},
        "trades": plain(selection.trades),
        "overrides": plain(selection.overrides),
        "warnings": plain(selection.warnings),
        **({"audit": selection.audit.to_dict()} if selection.audit else {}),
    }


def _overfitting(selection: Selection) -> dict[str, Any] | None:
    if not (result := selection.overfitting):
        return None
    return {
        "splits": len(result.logits),
        "sampled": result.sampled,
        "probability_of_loss": result.probability_of_loss,
        "slope": result.slope,
        "intercept": result.intercept * math.sqrt(selection.periods_per_year),
        "dominance": {
            name: {"first_order": test.first_order, "second_order": test.second_order}
            for name, test in result.dominance.items()
        },
    }


def plain(value: Any) -> Any:
    """Results as JSON holds them: dictionaries, lists, ISO dates, and null for NaN."""
    if is_dataclass(value) and not isinstance(value, type):
        return plain(asdict(value))
    if isinstance(value, pl.DataFrame):
        return plain(value.to_dicts())
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value
