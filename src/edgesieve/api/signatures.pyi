# Written by `make reference` from the settings' definitions, for editors. Do not edit.
# ruff: noqa: E501

from typing import Any, Literal

from polars import DataFrame

from edgesieve.replay import Replay
from edgesieve.result import Selection

# fmt: off

def select(
    data: Any = None,
    *,
    trials: Any = None,
    roster: Any = None,
    config: Any = None,
    unit: Literal["return", "percent", "log_return", "pnl", "cumulative_pnl", "equity"] | None = None,
    layout: Literal["wide", "long", "trades"] | None = None,
    date_column: Any = None,
    strategy_column: Any = None,
    value_column: Any = None,
    table: Any = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    decimal_mark: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    frequency: Literal["daily", "weekly", "monthly", "quarterly", "yearly"] | None = None,
    profit: Literal["net", "gross"] | None = None,
    point_value: float | None = None,
    exchange_rate: float | None = None,
    trailing_zeros: Literal["flat"] | None = None,
    cost_per_trade: float | None = None,
    cost_per_year: float | None = None,
    roster_columns: Any = None,
    roster_statuses: Any = None,
    multiwalk_details: bool | None = None,
    incubation_start: Any = None,
    risk_free: Any = None,
    benchmark: Any = None,
    as_of: Any = None,
    files: Any = None,
    seed: int | None = 0,
    blocks: int | None = 16,
    samples: int | None = 1000,
    audit: bool | None = None,
    max_positions: int | None = None,
    max_weight: float | None = 0.4,
    max_correlation: float | None = 0.7,
    max_group_weight: float | None = None,
    max_symbol_weight: float | None = None,
    capital: float | None = None,
    max_margin: float | None = None,
    target_volatility: float | None = None,
    min_months: int | None = None,
    quit_drawdown: float | None = None,
    band: float | None = 0.3,
    incumbent_margin: float | None = None,
    out: Any = "runs",
    email: Any = None,
    schedule: Any = None,
    pdf: bool | None = True,
    private: bool | None = True,
    deadline: float | None = 7200,
    replay: bool | None = False,
    replay_every: int | None = 12,
    replay_window: float | None = None,
    replay_start: Any = None,
    switching_cost: float | None = 0.0,
    dask: Any = None,
) -> Selection:
    """Say which strategies deserve money, how much, and what to expect.

    It writes no files. Bad data or settings raise `InputError`, which names the remedy.

    Args:
        data: a path or several; a Polars or pandas frame; or a dict of pandas Series, one for each
            strategy. Named levels of a frame's columns are the parameters of a sweep.
        trials: required. How many strategies were tried, the discarded ones included: a number,
            "all", or a trial log as a path or a frame.
        roster: a path or a frame, with a row for each strategy.
        config: a settings file, which the keywords override. `risk_free` and `benchmark` may also
            be Series or frames.
    """

def replay(
    data: Any = None,
    *,
    trials: Any = None,
    roster: Any = None,
    config: Any = None,
    unit: Literal["return", "percent", "log_return", "pnl", "cumulative_pnl", "equity"] | None = None,
    layout: Literal["wide", "long", "trades"] | None = None,
    date_column: Any = None,
    strategy_column: Any = None,
    value_column: Any = None,
    table: Any = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    decimal_mark: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    frequency: Literal["daily", "weekly", "monthly", "quarterly", "yearly"] | None = None,
    profit: Literal["net", "gross"] | None = None,
    point_value: float | None = None,
    exchange_rate: float | None = None,
    trailing_zeros: Literal["flat"] | None = None,
    cost_per_trade: float | None = None,
    cost_per_year: float | None = None,
    roster_columns: Any = None,
    roster_statuses: Any = None,
    multiwalk_details: bool | None = None,
    incubation_start: Any = None,
    risk_free: Any = None,
    benchmark: Any = None,
    as_of: Any = None,
    files: Any = None,
    seed: int | None = 0,
    blocks: int | None = 16,
    samples: int | None = 1000,
    audit: bool | None = None,
    max_positions: int | None = None,
    max_weight: float | None = 0.4,
    max_correlation: float | None = 0.7,
    max_group_weight: float | None = None,
    max_symbol_weight: float | None = None,
    capital: float | None = None,
    max_margin: float | None = None,
    target_volatility: float | None = None,
    min_months: int | None = None,
    quit_drawdown: float | None = None,
    band: float | None = 0.3,
    incumbent_margin: float | None = None,
    out: Any = "runs",
    email: Any = None,
    schedule: Any = None,
    pdf: bool | None = True,
    private: bool | None = True,
    deadline: float | None = 7200,
    replay: bool | None = False,
    replay_every: int | None = 12,
    replay_window: float | None = None,
    replay_start: Any = None,
    switching_cost: float | None = 0.0,
    dask: Any = None,
) -> Replay:
    """Walk the whole selection forward, deciding at each date on what was known then.

    The arguments are those of `edgesieve.select`. `replay_every`, `replay_window`, `replay_start`
    and `switching_cost` set the walk.
    """

def read(
    path: Any,
    *,
    config: Any = None,
    unit: Literal["return", "percent", "log_return", "pnl", "cumulative_pnl", "equity"] | None = None,
    layout: Literal["wide", "long", "trades"] | None = None,
    date_column: Any = None,
    strategy_column: Any = None,
    value_column: Any = None,
    table: Any = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    decimal_mark: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    frequency: Literal["daily", "weekly", "monthly", "quarterly", "yearly"] | None = None,
    profit: Literal["net", "gross"] | None = None,
    point_value: float | None = None,
    exchange_rate: float | None = None,
    trailing_zeros: Literal["flat"] | None = None,
    cost_per_trade: float | None = None,
    cost_per_year: float | None = None,
    roster: Any = None,
    roster_columns: Any = None,
    roster_statuses: Any = None,
    multiwalk_details: bool | None = None,
    incubation_start: Any = None,
    risk_free: Any = None,
    benchmark: Any = None,
    as_of: Any = None,
    files: Any = None,
) -> DataFrame:
    """The records as edgesieve reads them: a Polars frame of `date`, `strategy` and `value`.

    Values are decimal returns or money P&L, each record at its own frequency, less the cost
    settings and `risk_free`. All of an export is returned, its backtest included.

    Args:
        path: a file, a folder, a glob or a list of them; or a frame, or a dict of Series.
        config: a settings file, which the keywords override.
    """
