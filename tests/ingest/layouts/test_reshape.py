"""Each strategy has several columns."""

import pytest

from tests.ingest.helpers import refusal, totals

ROWS = "2024-01-02,100,0,50,0\n2024-01-03,101,0.01,49,-0.02\n"
EXPECTED = pytest.approx({"A": 0.01, "B": -0.02})


@pytest.mark.parametrize(
    "header",
    [
        ",A,,B,\nDate,NAV,Return,NAV,Return",
        "My funds\n,A,A,B,B\nDate,NAV,Return,NAV,Return",
        "Date,A,,B,\n,NAV,Return,NAV,Return",
        "Fund,A,A,B,B\nField,NAV,Return,NAV,Return\nDate,,,,",
        "Field,NAV,Return,NAV,Return\nFund,A,A,B,B\nDate,,,,",
        "date,A_equity,A_return,B_equity,B_return",
        "date,A NAV,A Daily Return,B NAV,B Daily Return",
    ],
)
@pytest.mark.parametrize("unit", [None, "equity"])
def test_headers(save, header, unit):
    assert totals(save(f"{header}\n{ROWS}"), unit=unit) == EXPECTED


def test_a_repeated_header_without_names_stops(save):
    path = save(f"Date,NAV,ROR,NAV,ROR\n{ROWS}")
    assert "several columns are headed so" in refusal(path, value_column="ROR")


def test_records_side_by_side_keep_their_own_dates(save):
    rows = "2024-01-02,0.01,2024-01-03,-0.02\n2024-01-03,0,,\n"
    assert totals(save(f"A,,B,\nDate,Return,Date,Return\n{rows}")) == EXPECTED
    assert "columns 1 and 3 differ" in refusal(save(f"Date,A,Date,B\n{rows}"))


def test_funds_that_are_named_like_figures_stay_apart(save):
    names = ["Global Equity", "Global Value", "EM Equity", "Absolute Return"]
    text = f"date,{','.join(names)}\n2024-01-02,0.01,0.02,0.03,0.04\n"
    assert totals(save(text)).keys() == set(names)


def test_one_ticker_below_its_fields(save):
    text = "Price,Close,High,Volume\nTicker,A,A,A\nDate,,,\n"
    text += "2024-01-02,100,103,5\n2024-01-03,101,102,9\n"
    assert totals(save(text), unit="equity") == pytest.approx({"A": 0.01})
