"""What was read must match the total that the platform states."""

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Dates, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.ingest.parsing.numbers import parse_numbers
from edgesieve.ingest.platforms.export import Export
from edgesieve.settings.reading import Reading
from edgesieve.text import number, percent

_HALF_A_CENT = 0.005
_SINGLE_PRECISION = 1e-6  # in which some platforms add up
_ROUNDED_RETURN = 1e-4
_MOST_KINDS_OF_CHARGE = 12


def reconcile(
    export: Export, settings: Reading, dates: Dates, amounts: Floats, is_open: Bools
) -> None:
    """Stop unless the amounts, one for each row, come to the export's total within rounding."""
    if export.unit != "pnl":
        if export.total is not None:
            _compare_growth(export, amounts, _total(export, settings) / 100)
        return
    running = export.balance if export.running is None else export.running
    if export.total is not None:
        closings, openings = np.array([_total(export, settings)]), np.zeros(1)
    elif running is not None:
        # The rows may be in any order, and a day's trades in an order of their own.
        last, first = (
            np.append(np.flatnonzero(dates == day), [len(dates) - 1, 0])
            for day in (dates[~is_open].max(initial=dates.min()), dates.min())
        )
        closings = _figures(export, settings, export[running][last])
        openings = np.zeros(1)
        if export.running is None:
            openings = _figures(export, settings, export[running][first]) - amounts[first]
    else:
        return
    closings, openings = closings[~np.isnan(closings)], openings[~np.isnan(openings)]
    if not (len(closings) and len(openings)):
        return
    sums = _possible_sums(export, amounts, is_open)
    size = np.abs(amounts).sum() + np.abs(closings).max()
    rounding = _HALF_A_CENT * (len(amounts) + 2) + _SINGLE_PRECISION * size
    if all(np.abs(closings - start - sums[:, None]).min() > rounding for start in openings):
        remedy = "The file was edited or cut short: export it again."
        if export.balance is not None:
            header = quote(export.table.headers[export.position(export.balance)])
            remedy += f" If you left trades out on purpose, delete the column {header} too."
        raise InputError(
            f"{export.table.origin}: the trades add up to {number(sums[0])}, but {export.platform} "
            f"states a total of {number(closings[0] - openings[0])}. {remedy}"
        )


def _possible_sums(export: Export, amounts: Floats, is_open: Bools) -> Floats:
    """That of the closed rows first. A total may count the open trades, or skip kinds of charge."""
    sums = amounts[~is_open].sum() + np.array([0, amounts[is_open].sum()])
    if export.charge is not None:
        kinds = export[export.charge]
        for kind in kinds.drop_nulls().unique().sort()[:_MOST_KINDS_OF_CHARGE]:
            sums = np.append(sums, sums - amounts[kinds.eq_missing(kind).to_numpy()].sum())
    return np.asarray(sums)


def _compare_growth(export: Export, values: Floats, stated: float) -> None:
    if export.unit in ("equity", "cumulative_pnl"):
        grown, roundings = values[-1] / values[0], 2
    else:
        is_percent = export.unit == "percent"  # and then apt to be rounded
        grown, roundings = (
            np.prod(1 + values / (100 if is_percent else 1)),
            len(values) * is_percent,
        )
    if abs(grown - 1 - stated) > _ROUNDED_RETURN * max(grown, 1) * (1 + np.sqrt(roundings)):
        raise InputError(
            f"{export.table.origin}: the returns compound to {percent(grown - 1, 2)}, but "
            f"{export.platform} states a total of {percent(stated, 2)}. The file was edited or "
            "cut short: export it again."
        )


def _total(export: Export, settings: Reading) -> float:
    return float(_figures(export, settings, pl.Series([export.total]))[0])


def _figures(export: Export, settings: Reading, cells: pl.Series) -> Floats:
    """Text is read beside some of the profits, which show the decimal mark."""
    table, profits = export.table, export[export.profit[-1]].head(200)
    together = pl.concat([cells, profits]) if cells.dtype == profits.dtype else cells
    return parse_numbers(together, table.origin, settings, table.separator).values[: len(cells)]
