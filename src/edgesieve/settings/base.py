"""What every group of settings shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Group(BaseModel):
    """Frozen settings that refuse unknown names. A field's description is its help text."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )


def anchor(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get(info.field_name, Path())
    return folder / path.expanduser()


# A path that is relative to the settings file when it came from there.
Location = Annotated[Path, AfterValidator(anchor)]

# As a field's `json_schema_extra`: the setting is a table and has no flag.
FILE_ONLY: dict[str, Any] = {"flag": False}
# Likewise: its flag may be given several times.
REPEATABLE: dict[str, Any] = {"repeatable": True}
