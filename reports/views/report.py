"""What a report is made from, and how it writes names, sentences and amounts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import polars as pl

from edgesieve.audit.research import Audit
from edgesieve.replay import Replay
from edgesieve.reports.formats import brief, clip, rounded
from edgesieve.reports.names import ShortNames
from edgesieve.result import Selection
from edgesieve.runs.history import History
from edgesieve.text import number, percent
from edgesieve.universe import Basis, Source

MOST_LISTED = 2000  # strategies in the screen's table

Row = dict[str, Any]
Tone = Literal["", "key", "muted", "good", "warn", "bad"]


class Fact(NamedTuple):
    """A figure under its label."""

    label: str
    value: str
    remark: str = ""
    tone: Tone = ""


class Line(NamedTuple):
    """A sentence or two beside a label."""

    label: str
    text: str
    tone: Tone = ""
    minor: bool = False  # page one drops it when crowded; a later section has it too


def ratio_name(basis: Basis) -> str:
    return basis.ratio_name.removesuffix(" ratio") + " ratio"


def above_cash(basis: Basis) -> str:
    """To follow a return from which the cash rate was taken."""
    return " above cash" * bool(basis.cash_rate)


@dataclass(frozen=True)
class Report:
    selection: Selection
    history: History | None = None
    audit: Audit | None = None
    replay: Replay | None = None
    sources: Sequence[Source] = ()
    draft: bool = False

    @cached_property
    def listed(self) -> pl.DataFrame:
        """All that is advised or held now, and the best of the others, in the selection's order."""
        traded = pl.col("strategy").is_in(self.selection.trades["strategy"].to_list())
        room = MOST_LISTED - len(self.selection.trades)
        return self.selection.strategies.filter(traded | ((~traded).cum_sum() <= room))

    @cached_property
    def rows(self) -> dict[str, Row]:
        return {row["strategy"]: row for row in self.listed.iter_rows(named=True)}

    @cached_property
    def holdings(self) -> list[Row]:
        """The largest first."""
        held = (row for row in self.rows.values() if row["weight"] > 0)
        return sorted(held, key=lambda row: -row["weight"])

    @cached_property
    def orders(self) -> dict[str, Row]:
        """Empty unless the roster says what is held."""
        trades = self.selection.trades.to_dicts() if self.selection.sizing.holdings_given else []
        return {row["strategy"]: row for row in trades}

    @cached_property
    def short(self) -> ShortNames:
        return ShortNames(self.rows, self.labels)

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.selection.universe.roster["strategy", "label"].drop_nulls().rows())

    def say(self, sentence: str, most: int = 600) -> str:
        """A sentence that may quote names, or a user's note of any length."""
        return clip(self.short.within(sentence), most)

    @property
    def in_money(self) -> bool:
        return self.selection.unit == "pnl"

    @cached_property
    def _decimals(self) -> int:
        """Cents matter only where the records are in small units, such as points."""
        return 0 if (self.listed["volatility"] > 100).any() else 2

    def amount(self, value: float | None) -> str:
        """A result or a fall, in the records' own unit."""
        return number(value, self._decimals) if self.in_money else percent(value, 1)

    def cell(self, value: float | None) -> str:
        """An amount for a narrow column, which has room for six digits."""
        return brief(value) if value and abs(value) >= 1e6 else self.amount(value)

    def loss(self, value: float | None) -> str:
        """A fall, where its label says that it is one."""
        return self.cell(value and -value)

    def estimate(self, value: float | None) -> str:
        """A forecast amount."""
        return self.amount(rounded(value))

    @property
    def ratio(self) -> str:
        return ratio_name(self.selection.basis)

    @property
    def ratio_title(self) -> str:
        return self.ratio.capitalize()

    @property
    def ratio_word(self) -> str:
        """For a narrow column."""
        return "Sharpe" if self.ratio.startswith("Sharpe") else "Info. ratio"

    @property
    def above_cash(self) -> str:
        return "" if self.in_money else above_cash(self.selection.basis)

    @property
    def subject(self) -> str:
        """What the forecast is of."""
        return "the portfolio" if self.selection.mix_is_held else "the best mix on offer"

    @property
    def data(self) -> str:
        per_year = self.selection.periods_per_year
        names = {1: "yearly", 4: "quarterly", 12: "monthly", 52: "weekly"}
        pace = "daily" if per_year > 200 else names.get(per_year, f"{per_year}-a-year")
        return f"{pace} {'profit and loss' if self.in_money else 'returns'}"
