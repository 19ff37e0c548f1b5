"""The cost of reading and validating each kind of input: `python -m benchmarks.reading [NAME...]`.

Each figure is the least of a few rounds, and the two sides of a ratio take turns. The ratio of
processor time is the one to trust on a busy machine.
"""

import gzip
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from selectolax.lexbor import LexborHTMLParser

from benchmarks import exports
from edgesieve.ingest import load
from edgesieve.settings import load_settings

DAYS, ROUNDS = 2520, 3
Job = Callable[[], object]


def wide(strategies: int) -> pl.DataFrame:
    values = np.random.default_rng(0).normal(0, 0.01, (DAYS, strategies)).round(6)
    dates = np.busday_offset(np.datetime64("2026-12-31"), np.arange(1 - DAYS, 1))
    frame = pl.DataFrame(values, [f"s{number}" for number in range(strategies)])
    return frame.insert_column(0, pl.Series("date", dates))


def long(strategies: int) -> pl.DataFrame:
    return wide(strategies).unpivot(index="date", variable_name="strategy")


def wide_csv(path: Path, strategies: int) -> Job:
    wide(strategies).write_csv(path)
    return partial(pl.read_csv, path)


def long_csv(path: Path, strategies: int) -> Job:
    long(strategies).write_csv(path)
    return partial(pl.read_csv, path)


def semicolon_csv(path: Path, strategies: int) -> Job:
    wide(strategies).write_csv(path, separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    return partial(pl.read_csv, path, separator=";", decimal_comma=True)


def percent_csv(path: Path, strategies: int) -> Job:
    """Polars is given the signs to strip, since it would leave the cells as text."""
    values = pl.exclude("date")
    wide(strategies).with_columns((values * 100).round(2).cast(pl.String) + "%").write_csv(path)
    return lambda: pl.read_csv(path).with_columns(values.str.strip_suffix("%").cast(pl.Float64))


def gzipped_csv(path: Path, strategies: int) -> Job:
    path.write_bytes(gzip.compress(wide(strategies).write_csv().encode(), 1))
    return partial(pl.read_csv, path)


def zipped_csv(path: Path, strategies: int) -> Job:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("returns.csv", wide(strategies).write_csv())
    return lambda: pl.read_csv(zipfile.Path(path, "returns.csv").read_bytes())


def parquet(path: Path, strategies: int) -> Job:
    wide(strategies).write_parquet(path)
    return partial(pl.read_parquet, path)


def long_parquet(path: Path, strategies: int) -> Job:
    long(strategies).write_parquet(path)
    return partial(pl.read_parquet, path)


def excel(path: Path, strategies: int) -> Job:
    with path.open("wb") as file:
        wide(strategies).write_excel(file)
    return lambda: pl.read_excel(path.read_bytes())


def web_page(path: Path, strategies: int) -> Job:
    """Polars reads no HTML, so the parser stands in, giving each cell's text."""
    frame = wide(strategies).cast(pl.String)
    path.write_text(exports.page(frame.columns, *frame.rows()))
    return lambda: [cell.text() for cell in LexborHTMLParser(path.read_bytes()).css("td")]


def trade_list(path: Path, strategies: int) -> Job:
    """A trade every fifth day."""
    exit_time = pl.col("date").dt.strftime("%m/%d/%Y 15:30")
    net_pnl = (pl.col("value") * 50_000).round(2)
    rows = long(strategies).gather_every(5)
    rows.select("strategy", exit_time=exit_time, net_pnl=net_pnl).write_csv(path)
    return partial(pl.read_csv, path)


def bars(path: Path, rows: int, *, levels: bool) -> Job:
    """One a minute. Polars reads them with their times, and turns them into days."""
    minutes = np.datetime64("2026-12-31T23:59", "us") - np.arange(rows)[::-1].astype("m8[m]")
    returns = np.random.default_rng(0).normal(0, 0.0003, rows).round(7)
    values = {"equity": (1e5 * np.cumprod(1 + returns)).round(2)} if levels else {"ret": returns}
    pl.DataFrame({"time": minutes} | values).write_csv(path, datetime_format="%F %T")
    result = pl.col("equity").last() if levels else (pl.col("ret") + 1).product() - 1
    day = pl.col("time").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False).dt.date()
    return lambda: pl.read_csv(path).group_by(day).agg(result)


def folder(path: Path, files: int, *, text: Callable[[int], str]) -> Job:
    path.mkdir()
    for number in range(files):
        (path / f"s{number}.csv").write_text(text(number), encoding="utf-8")
    return lambda: [pl.read_csv(file, infer_schema=False) for file in path.iterdir()]


def one_record(seed: int) -> str:
    return wide(1).select("date", ret=pl.col("s0").shuffle(seed)).write_csv()


def platform(write: Callable[[pl.DataFrame], str]) -> Callable[[Path, int], Job]:
    return partial(folder, text=lambda seed: write(exports.trades(1250, seed)))


def one_export(path: Path, rows: int, *, write: Callable[[pl.DataFrame], str]) -> Job:
    """Polars reads JSON as such, markup as lines, and anything else as text in columns."""
    text = write(exports.trades(rows, per_day=1 if write in exports.BY_DAY else rows // DAYS))
    path.write_text(text, encoding="utf-8")
    if text.startswith("{"):
        return partial(pl.read_json, path)
    if text.startswith(("<html", "<Flex")):
        return partial(pl.read_lines, path)
    separator = max(",;\t", key=text[:100].count)
    columns = {f"c{index}": pl.String for index in range(20)}
    options = {"has_header": False, "schema": columns, "missing_columns": "insert"}
    return partial(pl.read_csv, path, separator=separator, **options)


# What writes the input and gives Polars' own reader for it; its unit; and a usual size, in
# strategies, rows or files. Each is also read at ten times that.
CASES: dict[str, tuple[Callable[[Path, int], Job], str | None, int]] = {
    "wide CSV": (wide_csv, None, 500),
    "long CSV": (long_csv, None, 100),
    "semicolon CSV": (semicolon_csv, None, 100),
    "percent CSV": (percent_csv, None, 100),
    "gzipped CSV": (gzipped_csv, None, 100),
    "zipped CSV": (zipped_csv, None, 100),
    "wide Parquet": (parquet, None, 500),
    "long Parquet": (long_parquet, None, 100),
    "Excel": (excel, None, 20),
    "web page": (web_page, None, 20),
    "trade list": (trade_list, "pnl", 200),
    "intraday returns": (partial(bars, levels=False), None, 500_000),
    "intraday equity": (partial(bars, levels=True), "equity", 500_000),
    "folder of records": (partial(folder, text=one_record), None, 20),
    "TradingView folder": (platform(exports.tradingview), None, 20),
    "NinjaTrader folder": (platform(exports.ninjatrader), None, 20),
} | {
    f"one {write.__name__}": (partial(one_export, write=write), None, DAYS)
    for write in exports.BY_TRADE + exports.BY_DAY
}


def least_seconds(*jobs: Job) -> np.ndarray:
    """Each job's time on the clock, and of the processors."""

    def seconds(job: Job) -> tuple[float, float]:
        start, busy = time.perf_counter(), time.process_time()
        job()
        return time.perf_counter() - start, time.process_time() - busy

    return np.min([[seconds(job) for job in jobs] for _ in range(ROUNDS)], axis=0)


def measure(name: str, size: int) -> np.ndarray:
    """The seconds that edgesieve takes, and that bare Polars does."""
    write, unit, _ = CASES[name]
    with tempfile.TemporaryDirectory() as place:
        path = Path(place) / "input"
        bare = write(path, size)
        settings = load_settings(inputs=path, unit=unit, incubation_start="all")
        return least_seconds(partial(load, settings), bare)


def main(wanted: list[str]) -> None:
    print(f"{'Input':<24}{'Size':>11}{'Seconds':>9}{'Polars':>8}{'Ratio':>7}{'Of CPU':>8}")
    for name, (*_, usual) in CASES.items():
        for size in (usual, 10 * usual) if any(word in name for word in wanted or [""]) else ():
            ours, bare = measure(name, size)
            ratio, of_cpu = ours / bare
            figures = f"{ours[0]:>9.3f}{bare[0]:>8.3f}{ratio:>7.1f}{of_cpu:>8.1f}"
            print(f"{name:<24}{size:>11,}{figures}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
