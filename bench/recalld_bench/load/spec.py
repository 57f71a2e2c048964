"""A workload: what the teams hold and what their agents ask. docs/capacity.md has the keys."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from recalld_bench.errors import BadFileError
from recalld_bench.load.documents import checked, number, read_document

BUILT_IN, REFERENCE = "builtin", "reference"

_PRESETS = Path(__file__).with_name("presets")

Share = Annotated[float, Field(ge=0, le=1)]
Skew = Annotated[float, Field(ge=0, le=3)]  # A Zipf exponent: 0 is even.
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    name: Annotated[str, Field(min_length=1)] = "workload"
    description: str = ""

    corpus: str = BUILT_IN
    dimension: Annotated[int, Field(ge=2)] = 384
    text_column: str = "text"
    vector_column: str = "vector"

    teams: Annotated[int, Field(ge=1, le=100_000)] = 1
    memories: Annotated[int, Field(ge=1, le=100_000_000)] = 10_000
    team_skew: Skew = 0
    users: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    shared: Share = 0.2
    agents: Count = 10
    labels: Count = 100

    send: Literal["vector", "text", "both"] = "vector"
    writes: Share = 0
    filtered: Share = 0
    repeats: Share = 0
    repeat_pool: Count = 200
    repeat_skew: Skew = 1

    k: Count = 10
    half_life_days: Annotated[float, Field(ge=0.01, le=36_500)] = 30
    decay_floor: Share = 0.5
    recall_target: Annotated[float, Field(ge=0.5, le=1)] = 0.95
    cache: bool = True

    shards: Count = 1
    memory_budget: Annotated[int, Field(ge=0, le=1 << 60)] = 0
    one_store: bool = False


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def read_spec(workload: str, settings: Sequence[str] = ()) -> Spec:
    """A preset or a TOML file, with each KEY=VALUE of `settings` laid over it."""
    path = _PRESETS / f"{workload}.toml" if workload in preset_names() else Path(workload)
    if not path.exists():
        raise BadFileError(
            f'"{workload}" is neither a file nor a preset: {", ".join(preset_names())}.'
        )
    values = read_document(path, tomllib.loads, "TOML")
    if not values:
        raise BadFileError(f"{path} is empty. Give it a key, such as memories = 5000.")
    spec = checked(Spec, {"name": path.stem} | values, workload)
    if spec.corpus not in (BUILT_IN, REFERENCE):
        spec = spec.model_copy(update={"corpus": str(path.parent / Path(spec.corpus).expanduser())})
    return checked(Spec, spec.model_dump() | dict(map(_setting, settings)), "--set")


def _setting(typed: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, typed.partition("="))
    if not equals:
        raise BadFileError(f'--set takes KEY=VALUE, such as memories=5000; not "{typed}".')
    if key in Spec.model_fields and Spec.model_fields[key].annotation is str:
        return key, value
    try:
        return key, tomllib.loads(f"value = {value}", parse_float=number)["value"]
    except tomllib.TOMLDecodeError:
        return key, value  # A bare word, whose quotes the shell would have taken.
