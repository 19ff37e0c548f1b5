"""The cost of reading and validating each kind of input: `python -m benchmarks.reading`.

Each figure is the least of a few rounds, and the two sides of a ratio take turns.
"""

import gzip
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import exports as platforms
from edgesieve.ingest import load
from edgesieve.settings import load_settings

DAYS, ROUNDS, TARGET = 2520, 3, 3.0
Job = Callable[[], object]


def wide(strategies: int) -> pl.DataFrame:
    values = np.random.default_rng(0).normal(0, 0.01, (DAYS, strategies)).round(6)
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    frame = pl.DataFrame(values, [f"s{number}" for number in range(strategies)])
    return frame.insert_column(0, pl.Series("date", dates))


def long(strategies: int) -> pl.DataFrame:
    return wide(strategies).unpivot(index="date", variable_name="strategy")


def trades(strategies: int) -> pl.DataFrame:
    """A trade every fifth day."""
    return (
        long(strategies)
        .gather_every(5)
        .select(
            "strategy",
            exit_time=pl.col("date").dt.strftime("%m/%d/%Y 15:30"),
            net_pnl=(pl.col("value") * 50_000).round(2),
        )
    )


def wide_csv(path: Path, strategies: int) -> Job:
    wide(strategies).write_csv(path)
    return partial(pl.read_csv, path)


def long_csv(path: Path, strategies: int) -> Job:
    long(strategies).write_csv(path)
    return partial(pl.read_csv, path)


def semicolon_csv(path: Path, strategies: int) -> Job:
    wide(strategies).write_csv(path, separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    return partial(pl.read_csv, path, separator=";", decimal_comma=True)


def gzipped_csv(path: Path, strategies: int) -> Job:
    path.write_bytes(gzip.compress(wide(strategies).write_csv().encode(), 1))
    return partial(pl.read_csv, path)


def parquet(path: Path, strategies: int) -> Job:
    wide(strategies).write_parquet(path)
    return partial(pl.read_parquet, path)


def excel(path: Path, strategies: int) -> Job:
    with path.open("wb") as file:
        wide(strategies).write_excel(file)
    return lambda: pl.read_excel(path.read_bytes())


def trade_list(path: Path, strategies: int) -> Job:
    trades(strategies).write_csv(path)
    return partial(pl.read_csv, path)


def exports(path: Path, strategies: int) -> Job:
    """A folder of NinjaTrader grids."""
    path.mkdir()
    for (name,), rows in trades(strategies).partition_by("strategy", as_dict=True).items():
        columns = {
            "Trade number": pl.int_range(pl.len()) + 1,
            "Market pos.": pl.lit("Long"),
            "Qty": 1,
            "Exit time": "exit_time",
            "Profit": pl.format("${}", "net_pnl"),
            "Cum. net profit": pl.format("${}", pl.col("net_pnl").cum_sum().round(2)),
        }
        rows.select(**columns).write_csv(path / f"{name}.csv")
    return lambda: [pl.read_csv(file) for file in path.iterdir()]


def tradingview(path: Path, strategies: int) -> Job:
    """A folder of TradingView's lists of trades, of 310 kB each."""
    path.mkdir()
    for seed in range(strategies):
        text = platforms.tradingview(platforms.trades(1250, seed))
        (path / f"s{seed}.csv").write_text(text, encoding="utf-8")
    return lambda: [pl.read_csv(file, infer_schema=False) for file in path.iterdir()]


def one_export(write: Callable[[pl.DataFrame], str], path: Path, rows: int) -> Job:
    """Polars reads JSON as such, markup as lines, and anything else as text in columns."""
    text = write(platforms.trades(rows, per_day=1 if write in platforms.BY_DAY else rows // DAYS))
    path.write_text(text, encoding="utf-8")
    if text.startswith("{"):
        return partial(pl.read_json, path)
    if text.startswith(("<html", "<Flex")):
        return partial(pl.read_lines, path)
    separator = max(",;\t", key=text[:100].count)
    columns = {f"c{index}": pl.String for index in range(20)}
    options = {"has_header": False, "schema": columns, "missing_columns": "insert"}
    return partial(pl.read_csv, path, separator=separator, **options)


# What writes the input and gives Polars' own reader for it, and the numbers of strategies.
CASES = {
    "wide CSV": (wide_csv, 50, 5000),
    "long CSV": (long_csv, 50, 1000),
    "semicolon CSV": (semicolon_csv, 50, 1000),
    "gzipped CSV": (gzipped_csv, 50, 1000),
    "Parquet": (parquet, 50, 5000),
    "Excel": (excel, 10, 200),
    "trade list": (trade_list, 50, 2000),
    "folder of exports": (exports, 50, 500),
    "TradingView folder": (tradingview, 20, 200),
}


def least_seconds(*jobs: Job) -> list[float]:
    def seconds(job: Job) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return list(np.min([[seconds(job) for job in jobs] for _ in range(ROUNDS)], axis=0))


def measure(write: Callable[[Path, int], Job], strategies: int) -> list[float]:
    """The seconds that edgesieve takes, and that bare Polars does."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        bare = write(path, strategies)
        unit = "pnl" if write is trade_list else None
        settings = load_settings(inputs=path, unit=unit, incubation_start="all")
        return least_seconds(partial(load, settings), bare)


def main() -> None:
    print(f"{DAYS:,} days\n{'Input':<18}{'Strategies':>11}{'Seconds':>9}{'Polars':>8}{'Ratio':>7}")
    found = {}
    for name, (write, *sizes) in CASES.items():
        for size in sizes:
            ours, bare = found[name, size] = measure(write, size)
            print(f"{name:<18}{size:>11,}{ours:>9.3f}{bare:>8.3f}{ours / bare:>7.1f}", flush=True)
    ours, bare = found["wide CSV", 5000]
    print(f"\nWide CSV against polars.read_csv: {ours / bare:.2f} (target: at most {TARGET:g})")
    growth = found["folder of exports", 500][0] / found["folder of exports", 50][0]
    print(f"500 exports against 50: {growth:.1f} (linear: 10)")

    print(f"\n{'One export':<22}{'Rows':>7}{'Seconds':>9}{'Polars':>8}{'Ratio':>7}")
    for write in platforms.BY_TRADE + platforms.BY_DAY:
        for rows in (DAYS, 10 * DAYS):
            ours, bare = measure(partial(one_export, write), rows)
            print(f"{write.__name__:<22}{rows:>7,}{ours:>9.3f}{bare:>8.3f}{ours / bare:>7.1f}")


if __name__ == "__main__":
    main()
