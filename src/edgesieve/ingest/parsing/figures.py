"""What a header says of the numbers below it: which figure they are, and in what unit.

`Net PnL (ticks)` is a figure, `pnl`, with a qualifier and a denomination. Any other words, as in
`alpha_return`, are its subject: most likely a strategy's name.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from edgesieve.ingest.parsing.numbers import CODES, currency_code
from edgesieve.ingest.parsing.words import key

Kind = Literal[
    "return", "pnl", "cumulative_pnl", "equity", "cumulative_return", "value",
    "deposit", "withdrawal", "transfer", "cost", "swap", "",
]  # fmt: skip
RESULTS = ("return", "pnl", "cumulative_pnl", "equity", "cumulative_return")
FLOWS = ("deposit", "withdrawal", "transfer")


@dataclass(frozen=True)
class Denomination:
    name: Literal["percent", "points", "money", ""] = ""
    factor: float = 1.0  # to percent, or to whole units of money
    currency: str | None = None


@dataclass(frozen=True)
class Figure:
    kind: Kind = ""
    noun: str = ""  # the word that gave the kind
    qualifiers: frozenset[str] = frozenset()
    subject: str = ""
    denomination: Denomination = Denomination()

    def is_a(self, *kinds: str) -> bool:
        """Whether the header is such a figure, and says nothing else."""
        return self.kind in kinds and not self.subject

    @property
    def is_log(self) -> bool:
        return self.kind == "return" and bool(self.qualifiers & {"log", "ln", "logarithmic"})

    @property
    def is_running(self) -> bool:
        return bool(self.qualifiers & _RUNNING)


# Within a kind, in order of preference.
_NOUNS: dict[Kind, str] = {
    "return": "return returns ret rets ror rate_of_return twr rendite performance",
    "pnl": "pnl profit profits pl profit_loss gain_loss",
    "equity": "equity nav vami portfolio_value account_value net_asset_value net_liquidation "
    "net_liq nlv balance close",
    "value": "value values result 0",
    "deposit": "deposit deposits deposited contribution contributions subscription subscriptions "
    "inflow inflows additions cash_in einzahlung einzahlungen",
    "withdrawal": "withdrawal withdrawals withdraw withdrawn redemption redemptions outflow "
    "outflows distribution distributions payout payouts cash_out auszahlung auszahlungen",
    "transfer": "flow flows cash_flow cash_flows cashflow cashflows capital_flow capital_flows "
    "transfer transfers deposit_withdraw deposit_withdrawal "
    "deposits_withdrawals deposits_and_withdrawals in_out",
    "cost": "commission commissions comm comm_fee fee fees cost costs slippage brokerage",
    "swap": "swap swaps",
}
KINDS = {noun: kind for kind, nouns in _NOUNS.items() for noun in nouns.split()}
_RUNNING = frozenset({"cum", "cumul", "cumulative", "cumulated", "running", "accumulated"})
_QUALIFIERS = _RUNNING | {
    *("net", "gross", "total", "simple", "log", "ln", "logarithmic", "adj", "adjusted"),
    *("realized", "realised", "unrealized", "unrealised", "base", "amount", "paid", "external"),
    *("trade", "trading", "transaction", "account", "curve", "end", "ending", "closing", "eod"),
    *("bar", "hourly", "day", "daily", "weekly", "monthly", "period"),
}
_UNITS = {
    word: unit
    for unit, spellings in {
        Denomination("percent"): "pct percent percentage perc",
        Denomination("percent", 0.01): "bp bps",
        Denomination("points"): "tick ticks point points pt pts pip pips r",
        Denomination("money", 0.01): "cent cents",
        Denomination("money", 0.01, "USD"): "usc",
        Denomination("money", 0.01, "GBP"): "gbx pence",
        Denomination("money", 1e3): "thousand thousands 000 000s k",
        Denomination("money", 1e6): "million millions mn",
        Denomination("money"): "dollar dollars money currency ccy",
        Denomination("money", 1, "EUR"): "euro euros",
    }.items()
    for word in spellings.split()
} | {code.lower(): Denomination("money", 1, currency_code(code)) for code in CODES.split("|")}
_SPELLED_OUT = {
    "%": " pct ", "$": " dollars ", "€": " eur ", "£": " gbp ", "¥": " jpy ", "¢": " cents ",
    "GBp": "gbx", "basis point": "bp", "multiple": "",
}  # fmt: skip
_SIGN = re.compile("|".join(map(re.escape, _SPELLED_OUT)).replace("multiple", "(?i:multiple)"))
_WORTH_A_LOOK = re.compile(
    r"(?i)[%$€£¥¢)\]]|p ?[&/n]? ?l|profit|ret|ror|"
    r"equity|balance|nav|close|value|perf|pip|tick|point|pts|bp|log|(?<![a-z])r(?![a-z])"
)
_A_NAME = Figure(subject="a name")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")


def _tokens(text: str) -> list[str]:
    text = _SIGN.sub(lambda sign: _SPELLED_OUT.get(sign[0], ""), text)
    text = re.sub(r"\b(log|ln) r\b", r"\1 ret", key(text).replace("_", " "))
    return re.sub(r"\b(log|cum)(?=ret)", r"\1 ", text).split()


def _joined(tokens: list[str]) -> Denomination:
    """`US cents`, `EUR thousands`."""
    units = [_UNITS[token] for token in tokens if token in _UNITS]
    currency = next((unit.currency for unit in units if unit.currency), None)
    plainest_last = sorted(units, key=lambda unit: (unit.name == "money", unit.factor == 1))
    return replace(plainest_last[0], currency=currency) if units else Denomination()


def denomination(label: str) -> Denomination | None:
    """Of a label that is a unit and nothing else, such as `EUR`, `in ticks` or `%`."""
    tokens = [token for token in _tokens(label) if token not in ("in", "of", "us")]
    return _joined(tokens) if tokens and all(token in _UNITS for token in tokens) else None


@lru_cache(maxsize=1 << 12)
def figure(header: str) -> Figure:
    tokens = _tokens(header)
    # Units and qualifiers may follow the noun; whatever else does makes it part of a name.
    for end in range(len(tokens), 0, -1):
        for start in range(max(end - 3, 0), end):
            if (noun := "_".join(tokens[start:end])) in KINDS:
                return _around(noun, tokens[:start], tokens[end:])
        if not _is_known(tokens[end - 1]):
            break
    unit = _joined(tokens)
    if (
        all(map(_is_known, tokens)) and unit.name in ("points", "percent") and len(header) > 3
    ):  # BP is a share
        return _around("pnl" if unit.name == "points" else "return", tokens, [], implied=True)
    # A market's name is no unit, as in `Trend (BTC)`.
    stated = (bracket := _BRACKETS.search(header)) and denomination(bracket[1])
    is_unit = stated and stated.currency not in ("BTC", "ETH") and len(tokens[-1]) > 1
    return Figure(subject=header, denomination=stated if stated and is_unit else Denomination())


def _is_known(token: str) -> bool:
    return token in _QUALIFIERS or token in _UNITS or token in ("in", "us")


def _around(noun: str, before: list[str], after: list[str], *, implied: bool = False) -> Figure:
    named = len(before)
    while named and before[named - 1] in _QUALIFIERS:
        named -= 1
    if all(map(_is_known, before)):
        named = 0
    words = before[named:] + after
    kind, qualifiers = KINDS[noun], frozenset(words) & _QUALIFIERS
    if qualifiers & _RUNNING and kind in ("pnl", "return"):
        kind = "cumulative_pnl" if kind == "pnl" else "cumulative_return"
    return Figure(
        kind, "" if implied else noun, qualifiers, " ".join(before[:named]), _joined(words)
    )


def glance(header: str) -> Figure:
    """As `figure`, for the many columns of a wide table: most can state no result and no unit."""
    return figure(header) if _WORTH_A_LOOK.search(header) else _A_NAME
