"""Settings for where runs go, when they start and who hears of them."""

import re
from datetime import UTC, datetime
from email.utils import parseaddr
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, field_validator, model_validator

from edgesieve.settings.base import FILE_ONLY, Group, Location

PASSWORD_VARIABLE = "EDGESIEVE_SMTP_PASSWORD"
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def _one_address(text: str) -> str:
    found = parseaddr(text)[1]
    whole = text.strip() == found or text.strip().endswith(f"<{found}>")
    if not (
        whole and text.isprintable() and found.isascii() and re.fullmatch(r"[^@\s]+@[^@\s]+", found)
    ):
        raise ValueError("should be one address, such as desk@example.com; put several in a list")
    return text.strip()


Address = Annotated[str, AfterValidator(_one_address)]


class Email(Group):
    host: str = Field(pattern=r"^[\w:-]{1,63}(\.[\w-]{1,63})*\.?$", description="the SMTP server")
    port: int | None = Field(default=None, ge=1, le=65535, description="by default 587, 465 or 25")
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Address
    to: tuple[Address, ...] = Field(min_length=1)
    username: str | None = Field(default=None, description="by default the sender's address")
    password_secret: str | None = Field(
        default=None, description="the name of a Prefect secret that holds the password"
    )
    oauth_tenant: str | None = Field(
        default=None, pattern=r"^\w[\w.-]*$", description="Microsoft 365's directory (tenant) ID"
    )
    oauth_client_id: str | None = Field(default=None, description="the application (client) ID")
    oauth_authority: str = Field(
        default="https://login.microsoftonline.com", description="who issues the OAuth2 tokens"
    )
    timeout: float = Field(default=30, gt=0, le=600, description="seconds to wait for an answer")
    retries: int = Field(default=3, ge=0, le=10, description="further tries after a passing fault")

    @field_validator("to", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("oauth_authority")
    @classmethod
    def _encrypted(cls, address: str) -> str:
        parts = urlsplit(address)
        schemes = ("https", "http") if parts.hostname in THIS_MACHINE else ("https",)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError("should be an https:// address")
        return address

    @model_validator(mode="after")
    def _whole_application(self) -> Self:
        if bool(self.oauth_tenant) != bool(self.oauth_client_id):
            raise ValueError("OAuth2 needs both `oauth_tenant` and `oauth_client_id`")
        return self


class Schedule(Group):
    cron: str | None = Field(default=None, description="when to run, such as 0 7 1 * *")
    monitor: str | None = Field(default=None, description="when to check the holdings, likewise")
    timezone: str = Field(default="UTC", description="of both, such as Europe/London")
    watch: bool = Field(default=False, description="run when the input files change")
    settle: float = Field(
        default=10, ge=0, le=3600, description="seconds for which the files must stay unchanged"
    )

    @field_validator("cron", "monitor")
    @classmethod
    def _a_cron(cls, cron: str | None) -> str | None:
        if cron is not None:
            from cronsim import CronSim, CronSimError

            try:
                if len(cron.split()) != 5:
                    raise CronSimError
                next(CronSim(cron, datetime.now(UTC)))
            except (CronSimError, StopIteration):
                raise ValueError(
                    "should be a minute, hour, day, month and weekday that occur, such as "
                    "0 7 1 * * or, for the last business day of each month, 0 18 LW * *"
                ) from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _a_time_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("should be a time zone, such as Europe/London") from None


class Running(Group):
    pdf: bool = Field(default=True, description="write the report as a PDF too, which needs Pango")
    private: bool = Field(default=True, description="let only their owner read the runs")
    deadline: float = Field(
        default=7200, ge=1, le=7 * 86400, description="seconds after which a run is ended"
    )


class Operation(Group):
    out: Location = Field(default=Path("runs"), description="the folder that receives the runs")
    email: Email | None = Field(
        default=None, json_schema_extra=FILE_ONLY, description="who gets the report, and how"
    )
    schedule: Schedule | None = Field(
        default=None, json_schema_extra=FILE_ONLY, description="when `serve` starts a run"
    )
