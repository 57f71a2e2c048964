"""What a run finds. report.json is `Report`, field for field."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from recalld_bench.errors import BadFileError
from recalld_bench.load.documents import checked, read_document

FORMAT = "recalld-load-1"
PERCENTILES = {"p50": 50.0, "p90": 90.0, "p95": 95.0, "p99": 99.0, "p99.9": 99.9, "max": 100.0}

_FEWEST_BEYOND = 10

Amount = Annotated[float, Field(ge=0)]
Tally = Annotated[int, Field(ge=0)]
Basis = Literal["given", "measured", "extrapolated", "estimated"]


class Finding(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)


class Percentile(Finding):
    ms: Amount
    windows_ms: list[Amount]  # The same percentile in each slice of the trial, to show its noise.


class Latency(Finding):
    """From when a request was due. A timeout counts at its limit, and an error not at all."""

    count: Tally
    percentiles: dict[str, Percentile]
    histogram: str  # HdrHistogram's compressed encoding, in microseconds.

    @field_validator("percentiles")
    @classmethod
    def _has_them_all(cls, given: dict[str, Percentile]) -> dict[str, Percentile]:
        if missing := [name for name in PERCENTILES if name not in given]:
            raise ValueError(f"{missing[0]} is missing")
        return given

    def ms(self, percentile: str) -> float:
        return self.percentiles[percentile].ms

    def resolves(self, percentile: str) -> bool:
        """Whether enough requests lie beyond the percentile for it to be more than luck."""
        return round(self.count * (1 - PERCENTILES[percentile] / 100), 6) >= _FEWEST_BEYOND


class Recall(Finding):
    mean: Amount
    standard_error: Amount
    queries: Tally


class Trial(Finding):
    """One rate, held for a time. The warm-up is in none of its figures."""

    rate: Amount
    duration: Amount
    recall_target: Amount
    requests: Annotated[int, Field(ge=1)]
    answered_rate: Amount
    timeouts: Tally
    errors: dict[str, Tally]  # By status and message.
    reads: Latency | None
    writes: Latency | None
    recall: Recall | None
    generator_lag_p99_ms: Amount
    generator_processor_share: Amount
    generator_is_limit: bool
    warnings: list[str]

    @property
    def failures(self) -> int:
        return self.timeouts + sum(self.errors.values())


class Footprint(Finding):
    """Bytes. What only the server's machine can tell is None with --server."""

    stores: Tally
    memories: Tally
    dimension: Tally
    text_bytes: Tally
    code_bytes: Tally
    index_bytes: Tally
    load_seconds: Amount
    disk_bytes: Tally | None
    resident_bytes: Tally | None  # The most that was seen after a trial.
    first_recall_p50_ms: Amount | None  # Of a team that the server has not opened since its start.


class Run(Finding):
    name: str
    workload: dict[str, JsonValue]
    data: str
    footprint: Footprint
    trial: Trial
    by_rate: list[Trial] = []
    by_recall_target: list[Trial] = []


class Check(Finding):
    objective: str
    measured: str
    met: bool


class Capacity(Finding):
    rate: Amount  # 0 if none held.
    missed_at: Amount | None  # The lowest rate that did not hold.
    is_lower_bound: bool  # The generator or --max-rate ended the search, and not the server.


class Figure(Finding):
    name: str
    value: str
    amount: Amount  # In bytes, or as a count.
    basis: Basis
    how: str


class Fleet(Finding):
    figures: list[Figure]
    caveats: list[str]


class Report(Finding):
    format: str = FORMAT
    command: Literal["load", "capacity", "ablation"]
    started_at: str
    setting: dict[str, str]  # The machine, the server and the options.
    runs: Annotated[list[Run], Field(min_length=1)]
    checks: list[Check] = []
    capacity: Capacity | None = None
    fleet: Fleet | None = None


def read_report(path: Path) -> Report:
    """From report.json, or the folder that holds it."""
    path = path / "report.json" if path.is_dir() else path
    values = read_document(path, json.loads, "JSON")
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise BadFileError(
            f"{path} is not a report of `recalld bench load`, `capacity` or `ablation`: its "
            f'"format" is not "{FORMAT}".'
        )
    return checked(Report, values, str(path))
