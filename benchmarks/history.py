"""The replay on published strategies: `python -m benchmarks.history CSV ROSTER`.

The CSV holds monthly returns in percent, such as Chen and Zimmermann's 212 anomaly portfolios. The
roster starts each one's incubation where its paper's sample ends.
"""

import sys

import polars as pl

import edgesieve

ANSWERS = {"trials": "all", "risk_free": 0, "benchmark": "cash"}


def figures(label: str, data: pl.DataFrame, **settings) -> dict:
    result = edgesieve.replay(data, **ANSWERS, **settings)
    sharpes = {name: rule.sharpe for name, rule in result.rules.items()}
    return {"records": label} | sharpes | result.calibration


def main(path: str, roster_path: str) -> None:
    whole, roster = (
        edgesieve.read(path, unit="percent"),
        pl.read_csv(roster_path, try_parse_dates=True),
    )
    roster = roster.select("strategy", "incubation_start")
    live = whole.join(roster, "strategy").filter(pl.col("date") >= pl.col("incubation_start"))
    rows = [figures("whole", whole, replay_window=10, replay_start=1990)]
    for years in (10, 3):
        late = {"replay_window": years, "replay_start": 2005}
        rows.append(figures(f"after the sample, {years} years", whole, roster=roster, **late))
        rows.append(figures("the same without backtests", live.drop("incubation_start"), **late))
    with pl.Config(float_precision=2, tbl_cols=-1, tbl_width_chars=170):
        print(pl.DataFrame(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
