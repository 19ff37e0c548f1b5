"""Small generated files, and short ways to read them."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from edgesieve import InputError, ingest
from edgesieve.ingest.overview import overview
from edgesieve.settings import load_settings


def weekdays(count, start="2024-01-01"):
    return np.busday_offset(start, np.arange(count), roll="forward")


def month_ends(count, start="2020-01"):
    return (np.datetime64(start) + np.arange(1, count + 1)).astype("datetime64[D]") - 1


def returns(periods=200, names=("a", "b", "c"), seed=0, dates=None, scale=0.01):
    """A clean wide frame."""
    dates = weekdays(periods) if dates is None else dates
    random = np.random.default_rng(seed)
    columns = {name: random.normal(0, scale, len(dates)).round(6) for name in names}
    return pl.DataFrame({"date": dates} | columns)


def as_long(frame):
    return frame.unpivot(index="date", variable_name="strategy").drop_nulls()


def column(values, dates=None):
    """The CSV text of one strategy, called `a`."""
    dates = weekdays(len(values)) if dates is None else dates
    return "date,a\n" + "".join(f"{d},{v}\n" for d, v in zip(dates, values, strict=True))


def load(data, roster=None, **settings):
    """Paths become settings, and frames stay frames. Without a roster, nothing is backtest."""
    if roster is None:
        settings.setdefault("incubation_start", "all")
    frames = {}
    for name, value in {"inputs": data, "roster": roster}.items():
        (frames if hasattr(value, "shape") else settings)[name] = value
    return ingest.load(load_settings(**settings), frames.get("inputs"), frames.get("roster"))


def refusal(data, roster=None, **settings):
    with pytest.raises(InputError) as caught:
        load(data, roster, **{"incubation_start": None} | settings)
    return str(caught.value)


def record(universe, name):
    """A strategy's evidence, by date as text."""
    values = universe.values[:, universe.names.index(name)]
    seen = ~np.isnan(values)
    return dict(zip(map(str, universe.dates[seen]), values[seen].tolist(), strict=True))


def found(universe, kind):
    return [finding.message for finding in universe.findings if finding.kind == kind]


def assert_same(one, other, rtol=1e-12):
    assert one.names == other.names
    assert (one.periods_per_year, one.unit) == (other.periods_per_year, other.unit)
    np.testing.assert_array_equal(one.dates, other.dates)
    np.testing.assert_allclose(one.values, other.values, rtol=rtol, atol=rtol)


def day(text):
    return date.fromisoformat(text)


def totals(data, **settings):
    """What `edgesieve check` gives as each strategy's total."""
    document, _ = overview(load_settings(inputs=data, **settings))
    return {row["strategy"]: row["total"] for row in document["strategies"]}


def csv(**columns):
    """The text of a table with these columns, on weekdays unless it has its own `date`."""
    dates = {"date": weekdays(len(next(iter(columns.values()))))}
    return pl.DataFrame(dates | columns, strict=False).write_csv()
