"""Numbers as people and platforms write them."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from edgesieve.arrays import Bools, Floats
from edgesieve.errors import InputError
from edgesieve.ingest.faults import quote
from edgesieve.settings.reading import Format

BLANKS = ("", "na", "n/a", "#n/a", "#nv", "n.a.", "nan", "<na>", "null", "none", "-", "--")
CODES = (
    "USDT|USDC|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|CNY|INR|BRL|"
    "ZAR|MXN|KRW|TRY|BTC|ETH"
)
_CURRENCY = (
    rf"(?:{CODES}|[A-Z]{{0,2}}\p{{Sc}}(?: ?(?:US|CA|AU)\b)?|kr\.?|zł|Kč|Ft|Fr\.|lei|TL|лв\.?|"
    r"\u0440\u0443\u0431\.?|\u0440\.)"
)
_SIGNS = {
    "$": "USD",
    "US$": "USD",
    "$US": "USD",
    "USDT": "USD",
    "USDC": "USD",
    "€": "EUR",
    "£": "GBP",
}
_SIGNS |= {"¥": "JPY", "A$": "AUD", "C$": "CAD", "R$": "BRL", "₹": "INR"}
_DIGITS = (
    r"^(?:(?:\d+|[1-9]\d{0,2}(?:GROUP\d{2,3})*GROUP\d{3})(?:MARK\d*)?|MARK\d+)(?:[eE][+-]?\d+)?$"
)
_DECISIVE = r"MARK(?:\d{1,2}|\d{4,})[ %€)]"  # no group of thousands
_SIZE = r"(?:[0-9]+(?:\.[0-9]+)?|[1-9][0-9]{0,2}(?:,[0-9]{3})+\.[0-9]+)"
_AMOUNT = f"(?:SIGN ?{_SIZE}|{_SIZE}(?: ?SIGN)?)"
_USUAL = rf"^(?:-?{_AMOUNT}|SIGN ?-{_SIZE}|\({_AMOUNT}\))$"
_WITH_POINT = _DIGITS.replace("GROUP", "[, ']").replace("MARK", r"\.")
_WITH_COMMA = _DIGITS.replace("GROUP", "[. ']").replace("MARK", ",")


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN for a blank and for a bad cell; a percentage is not yet divided
    bad: Bools
    percent: Bools
    currencies: frozenset[str] = frozenset()


def currency_code(sign: str) -> str:
    return _SIGNS.get(sign, sign)


def parse_numbers(cells: pl.Series, origin: str, given: Format, separator: str = "") -> Numbers:
    """Read cells that share one decimal mark. `separator` is the file's, and a hint to the mark."""
    nowhere = np.zeros(len(cells), bool)
    cells = cells.alias("cell")
    if cells.dtype.is_numeric() or cells.dtype == pl.Null:
        return Numbers(cells.cast(pl.Float64).to_numpy(writable=True), nowhere, nowhere)
    cells = as_text(cells)
    if (plain := _plain(cells, given, separator)) is not None:
        return plain

    parts = _take_apart(cells)
    comma = _has_decimal_comma(parts, origin, given, separator)
    digits = pl.col("digits").str.replace_all("[. ']" if comma else "[, ']", "")
    size = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    value = (
        pl.when(pl.col("nil"))
        .then(0.0)
        .when(pl.col("comma" if comma else "point"))
        .then(pl.when("negative").then(0.0 - size).otherwise(size))
        .when(pl.col("digits").str.contains("(?i)^(inf|infinity|∞)$"))
        .then(float("inf"))
    )
    values = parts.select(value).to_series().to_numpy(writable=True)
    signs = parts["currency"].filter(~np.isnan(values)).drop_nulls().unique()
    return Numbers(
        values,
        np.isnan(values) & ~parts["blank"].to_numpy(),
        parts["percent"].to_numpy(),
        frozenset(map(currency_code, signs)),
    )


def _plain(cells: pl.Series, given: Format, separator: str) -> Numbers | None:
    """The quick way, for cells whose mark is beyond doubt, with at most one common sign."""
    some = " ".join(filter(None, cells.head(200).to_list() + cells.tail(9).to_list())) + " "
    if separator == ";" or given.decimal_mark == "comma":
        if re.search(_DECISIVE.replace("MARK", ","), some):
            cells = cells.str.replace_many([",", "."], [".", ","])
        elif not re.search(_DECISIVE.replace("MARK", r"\."), some):
            return None
    nowhere, sign = np.zeros(len(cells), bool), re.search("[$€£%]", some)
    if sign:
        usual = cells.str.contains(_USUAL.replace("SIGN", f"[{sign[0]}]"))
        bare = cells.str.replace_many([sign[0], " ", ",", ")", "("], ["", "", "", "", "-"])
    values = (bare if sign else cells).cast(pl.Float64, strict=False)
    others = cells.filter(~usual if sign else values.is_null()).drop_nulls()
    if len(others) and not others.unique().str.to_lowercase().is_in(BLANKS).all():
        return None
    found = values.to_numpy(writable=True)
    if not sign:
        return Numbers(found, nowhere, nowhere)
    if sign[0] == "%":
        return Numbers(
            found + 0.0, nowhere, cells.str.contains("%", literal=True).fill_null(False).to_numpy()
        )
    return Numbers(found + 0.0, nowhere, nowhere, frozenset([currency_code(sign[0])]))


def as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    return cells.cast(pl.String)


def _take_apart(cells: pl.Series) -> pl.DataFrame:
    text, bare, digits = pl.col("cell"), pl.col("bare"), pl.col("digits")
    return (
        cells.fill_null("")
        .to_frame("cell")
        .lazy()
        .select(
            text.str.normalize("NFKC")
            .str.replace_many(["\u2212", "\u2013", "\u2014", "\u2019"], ["-", "-", "-", "'"])
            .str.strip_chars()
        )
        .with_columns(
            blank=text.str.to_lowercase().is_in(BLANKS),
            percent=text.str.contains("%", literal=True),
            currency=text.str.extract(_CURRENCY, 0),
            bare=text.str.replace(rf"^([-+( ]*)(?:{_CURRENCY}|%) *", "${1}")
            .str.replace(rf" *(?:{_CURRENCY}|%)([-) ]*)$", "${1}")
            .str.strip_chars(),
        )
        .with_columns(
            nil=(bare == "-") & pl.col("currency").is_not_null(),  # the accountant's zero
            negative=bare.str.contains(r"^-|-$|^\(.*\)$"),
            digits=bare.str.replace(r"^(?:\((.*)\)|[-+](.*)|(.*)-)$", "$1$2$3").str.strip_chars(),
        )
        .with_columns(
            point=digits.str.contains(_WITH_POINT), comma=digits.str.contains(_WITH_COMMA)
        )
        .collect()
    )


def _has_decimal_comma(parts: pl.DataFrame, origin: str, given: Format, separator: str) -> bool:
    point, comma, digits = parts["point"], parts["comma"], parts["digits"]
    for_point, for_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if for_point or for_comma:
        return for_comma > for_point
    either = digits.filter(point & digits.str.contains("[.,]"))
    if either.is_empty() or given.decimal_mark:
        return given.decimal_mark == "comma"
    if not either.str.contains(",", literal=True).any():
        if separator != ";":
            return False
    elif (parts["currency"].is_in(["$", "£"]) & digits.str.contains(",")).any():
        return False  # nobody writes these to three decimals with a comma
    elif separator == "," and (
        digits.str.contains(r"^[1-9]\d{0,2}$").any() or parts["currency"].is_not_null().any()
    ):
        return False  # whole amounts, the larger of them grouped
    raise InputError(
        f"{origin}: the mark in {quote(either.min())} could be for decimals or for thousands. "
        "Set `decimal_mark` to point or comma."
    )
