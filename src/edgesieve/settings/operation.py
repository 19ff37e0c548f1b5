"""Settings for where runs go, when they start and who hears of them."""

from pathlib import Path

from pydantic import Field

from edgesieve.settings.base import Group, Location


class Operation(Group):
    out: Location = Field(default=Path("runs"), description="the folder that receives the runs")
