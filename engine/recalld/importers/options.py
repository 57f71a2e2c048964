"""How a file is to be read. docs/importing.md describes each option."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["csv", "json", "jsonl", "markdown", "parquet"]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Options:
    user: str | None = None
    shared: bool = False
    agent: str | None = None
    mapping: list[str] | None = None  # Each as FIELD=COLUMN.
    drop: list[str] | None = None
    dates: DateOrder | None = None
    zone: str | None = None
    format: Format | None = None
    encoding: str | None = None
    skip_bad: bool = False
