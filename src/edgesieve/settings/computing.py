"""Settings for where the work is done."""

import re
from typing import Any

from pydantic import Field, field_validator

from edgesieve.settings.base import Group

MAX_WORKERS = 256


class Computing(Group):
    dask: int | str | None = Field(
        default=None,
        description="run the tests on Dask: a number of local workers, or a scheduler's address",
    )

    @field_validator("dask", mode="before")
    @classmethod
    def _workers_or_address(cls, value: Any) -> Any:
        if value is None or re.fullmatch(r"((tcp|tls)://)?\S+:\d+", str(value)):
            return value
        if str(value).isdigit() and 1 <= int(value) <= MAX_WORKERS:
            return int(value)
        raise ValueError(f"should be from 1 to {MAX_WORKERS}, or like tcp://127.0.0.1:8786")
