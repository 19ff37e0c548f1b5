"""What the emails say. A report's comes from its run folder alone, so it can be sent later."""

from collections.abc import Sequence
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from functools import partial
from html import escape
from typing import Any

from edgesieve.runs.changes import VERBS
from edgesieve.runs.files import read_json
from edgesieve.runs.folder import HISTORY, RESULT, Run
from edgesieve.runs.history import opening
from edgesieve.schemas.manifest import Holding
from edgesieve.settings.operation import Email
from edgesieve.text import amount, count, number, percent, printable

ROWS, WARNINGS = 30, 5
ATTACHMENTS = {
    "report.pdf": "application/pdf",
    "report.html": "text/html",  # only in place of the PDF
    "report.xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "weights.csv": "text/csv",
    "trades.csv": "text/csv",
}
VERDICTS = {"strong": "strong evidence", "weak": "weak evidence", "none": "none proven"}
NOTICE = "Hypothetical performance. Past and simulated results do not promise future ones."


@dataclass(frozen=True)
class Part:
    """A heading over paragraphs, or over a table."""

    heading: str
    rows: Sequence[tuple[str, ...]]
    alarming: bool = False


def report(run: Run, email: Email) -> EmailMessage:
    parts = _parts(run)
    mail = note(email, subject(run), "\n\n".join(map(_as_text, parts)))
    style = "font:14px/1.45 sans-serif;color:#1b2430;max-width:760px"
    html = f'<html><body style="{style}">\n{"".join(map(_as_html, parts))}</body></html>'
    mail.add_alternative(html, subtype="html")
    outputs = run.manifest.outputs
    for name, kind in ATTACHMENTS.items():
        if name in outputs and not (name == "report.html" and "report.pdf" in outputs):
            main, sub = kind.split("/")
            mail.add_attachment((run.folder / name).read_bytes(), main, sub, filename=name)
    return mail


def note(email: Email, subject: str, text: str) -> EmailMessage:
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))
    mail["From"], mail["To"] = email.sender, ", ".join(email.to)
    mail["Subject"] = f"edgesieve: {printable(subject)}"
    mail["Date"] = formatdate(localtime=True)
    mail["Message-ID"] = make_msgid(domain=parseaddr(email.sender)[1].rpartition("@")[2])
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(text)
    return mail


def subject(run: Run) -> str:
    """The flags come first, since an inbox shows only the start."""
    summary, notices = run.summary, read_json(run.folder / HISTORY)["notices"]
    flags = "".join(f"[{notice['flag']}] " for notice in notices if notice["flag"])
    held = count(len(run.holdings), "strategy", "strategies")
    money = f"{percent(summary.deployed)} in {held}" if run.holdings else "all in cash"
    return f"{flags}{VERDICTS[summary.verdict]}, {money}, as of {run.as_of}"


def _parts(run: Run) -> list[Part]:
    summary, history = run.summary, read_json(run.folder / HISTORY)
    notices = [(notice["label"], notice["text"]) for notice in history["notices"] if notice["tone"]]
    result = read_json(run.folder / RESULT)
    book = [(words,)] if (words := result.get("books", {}).get("in_words")) else []
    holdings = [
        (row.strategy, _size(row), _cut(row, summary.unit) * ("books" in result), row.reason)
        for row in run.holdings
    ]
    cash = [("Cash", percent(1 - summary.deployed, 1), "", "")] * (summary.deployed < 0.9995)
    basis = (
        f"As of {run.as_of}: {count(summary.strategies, 'strategy', 'strategies')}, "
        f"{count(summary.trials, 'trial')}."
    )
    parts = [
        Part("What happened", [(words,) for words in opening(run)[0]]),
        Part("Needs attention", notices, alarming=True),
        Part(summary.headline, [(summary.forecast_in_words,), *book, (basis,)]),
        Part("Orders", _first(_orders(result), ROWS)),
        Part("Portfolio", _first(holdings, ROWS) + cash),
    ]
    if changes := history["changes"]:
        moves = [(move["strategy"], _move(move), move["why"]) for move in changes["moves"]]
        said = [(changes["in_words"],), (" ".join(changes["causes"]),)]
        parts += [Part("What changed", said), Part("", _first(moves, ROWS))]
    elif not run.manifest.previous:
        parts += [Part("What changed", [("There is no earlier run to compare with.",)])]
    warnings = [(found["message"],) for found in result["warnings"] if found["kind"] != "past_cut"]
    parts += [
        Part("Warnings", _first(warnings, WARNINGS)),
        Part("", [(f"Run {run.id}. {NOTICE}",)]),
    ]
    return [part for part in parts if part.rows]


def _orders(result: dict[str, Any]) -> list[tuple[str, ...]]:
    """Without the roster's `held`, they would only repeat the portfolio."""
    shown = _units if result["unit"] == "pnl" else partial(percent, digits=1)
    return [
        (
            trade["strategy"],
            f"{shown(trade['current'])} to {shown(trade['target'])}",
            trade["reason"],
        )
        for trade in result["trades"]
        if trade["change"] and result["sizing"]["holdings_given"]
    ]


def _units(units: float) -> str:
    return number(units, 4).rstrip("0").rstrip(".")


def _move(move: dict[str, Any]) -> str:
    return f"{VERBS[move['kind']]}: {percent(move['before'], 1)} to {percent(move['after'], 1)}"


def _size(row: Holding) -> str:
    if row.units is None:
        return percent(row.weight, 1)
    return f"{percent(row.weight, 1)}, {_units(row.units)} contract{'s' * (row.units != 1)}"


def _cut(row: Holding, unit: str) -> str:
    if row.bad_drawdown is None:
        return ""
    return (
        f"cut at {amount(-row.bad_drawdown, unit)}{' a contract' * (unit == 'pnl')} below its peak"
    )


def _first(rows: Sequence[tuple[str, ...]], most: int) -> list[tuple[str, ...]]:
    return [*rows[:most], *[(f"... and {len(rows) - most:,} more",)] * (len(rows) > most)]


def _as_text(part: Part) -> str:
    rows = (" - ".join(printable(cell) for cell in row if cell) for row in part.rows)
    return "\n".join(filter(None, [part.heading, *(f"  {row}" for row in rows)]))


def _as_html(part: Part) -> str:
    colour, rule = "#b23a3a" if part.alarming else "#17456e", "border-top:1px solid #e3e7ec"
    heading = f'<h3 style="color:{colour};margin:18px 0 6px">{escape(part.heading)}</h3>\n'
    if len(part.rows[0]) == 1:
        return heading + "".join(f"<p>{escape(row[0])}</p>\n" for row in part.rows)
    cell = f'style="{rule};padding:4px 14px 4px 0;text-align:left;vertical-align:top"'
    rows = (
        f"<tr><th {cell}>{escape(first)}</th>"
        + "".join(f"<td {cell}>{escape(text)}</td>" for text in rest)
        + "</tr>\n"
        for first, *rest in part.rows
    )
    return f'{heading}<table style="border-spacing:0;font-size:13px">{"".join(rows)}</table>\n'
