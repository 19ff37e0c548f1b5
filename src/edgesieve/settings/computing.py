"""Settings for where the work is done."""

import re
from importlib.util import find_spec
from typing import Any

from pydantic import Field, field_validator

from edgesieve.settings.base import Group

MAX_WORKERS = 256


class Computing(Group):
    dask: int | str | None = Field(
        default=None,
        description="for `run` and `replay`: a number of local Dask workers, or a scheduler",
    )

    @field_validator("dask", mode="before")
    @classmethod
    def _workers_or_address(cls, value: Any) -> Any:
        if value is not None and not find_spec("prefect_dask"):
            raise ValueError("needs the Dask extra: install edgesieve[dask]")
        if value is None or re.fullmatch(r"((tcp|tls)://)?\S+:\d+", str(value)):
            return value
        if str(value).isdigit() and 1 <= int(value) <= MAX_WORKERS:
            return int(value)
        raise ValueError(f"should be from 1 to {MAX_WORKERS}, or like tcp://127.0.0.1:8786")
