"""A run's `manifest.json`, which `docs/runs.md` describes.

Within a format, fields are only added. Give each new one a default, so that older runs still open.
"""

from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, field_serializer

from edgesieve.universe import Source

FORMAT = 1


class Document(BaseModel):
    """Fields that a later release added are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Versioned(Document):
    """All that can be read from a manifest of any format."""

    format: int = FORMAT


class Holding(Document):
    """A strategy that is held, or is in the mix that the forecast is for."""

    strategy: str
    tier: str
    weight: float
    units: float | None
    amount: float | None
    reason: str
    mix: float
    volatility: float | None
    expected_sharpe: float | None
    bad_drawdown: float | None  # its cut level, under format 1's name; negative


class ForecastSummary(Document):
    """Annual Sharpe ratios; all None if there is no mix."""

    sharpe: float | None
    low: float | None
    high: float | None
    naive_sharpe: float | None


class Summary(Document):
    """The decision, with the mix but without the other strategies."""

    as_of: date
    verdict: str
    headline: str
    deployed: float
    trials: int
    pbo: float | None
    unit: str
    periods_per_year: int
    strategies: int
    forecast: ForecastSummary
    forecast_in_words: str
    warnings: int
    mix: list[Holding]


class Override(Document):
    strategy: str
    pin: float | None
    cap: float | None
    ban: bool
    reason: str | None


class Fingerprints(Document):
    names: str
    records: str


class TrialLog(Document):
    path: str
    sha256: str | None


class Versions(Document):
    edgesieve: str
    python: str
    numpy: str
    scipy: str
    polars: str
    pandera: str
    prefect: str
    matplotlib: str
    weasyprint: str


class Manifest(Versioned):
    id: str
    number: int
    started: datetime
    rerun: bool
    draft: bool = False
    previous: str | None
    summary: Summary
    seed: int
    settings: dict[str, Any]  # as that release named them, so not today's `Settings`
    overrides: list[Override]
    vanished: list[str]
    versions: Versions
    fingerprints: Fingerprints
    inputs: list[Source]
    trial_log: TrialLog | None
    flow_run: str | None = None
    email: bool = False
    outputs: dict[str, str] = {}  # each other file's SHA-256, by its path in the folder

    @property
    def has_as_of(self) -> bool:
        """Whether the run was told where to stop reading."""
        return self.settings.get("as_of") is not None

    @field_serializer("started")
    def _with_offset(self, started: datetime) -> str:
        return started.isoformat()
