"""The scenarios by name, and running one."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from recalld import RecalldError
from recalld_bench.contender import scratch_folder
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak import (
    clients,
    crash,
    damage,
    disk,
    embedder,
    fsync,
    kernel_cache,
    malformed,
    mixed,
    overload,
)
from recalld_bench.soak.rig import BrokenPromiseError, Figures, Rig, Sizes

SCENARIOS: dict[str, Callable[[Rig], Figures]] = {
    "crash": crash.run,
    "fsync": fsync.run,
    "disk": disk.run,
    "damage": damage.run,
    "kernel-cache": kernel_cache.run,
    "overload": overload.run,
    "clients": clients.run,
    "embedder": embedder.run,
    "malformed": malformed.run,
    "mixed": mixed.run,
}
_LOG_TAIL = 2000

Verdict = Literal["passed", "failed", "not run"]


@dataclass(frozen=True)
class Outcome:
    scenario: str
    verdict: Verdict
    seconds: float
    figures: Figures = field(default_factory=dict)
    cause: str = ""
    server_log: str = ""  # Its end, after a failure.


def run_scenario(name: str, seed: int, sizes: Sizes) -> Outcome:
    start = time.monotonic()

    def seconds() -> float:
        return round(time.monotonic() - start, 1)

    with scratch_folder() as folder:
        rig = Rig(Path(folder).resolve(), seed, sizes)
        try:
            figures = SCENARIOS[name](rig)
        except MissingRequirementError as error:
            return Outcome(name, "not run", seconds(), cause=str(error))
        except Exception as error:  # Whatever it is, the other scenarios are still worth running.
            is_plain = isinstance(error, BrokenPromiseError | RecalldError)
            cause = str(error) if is_plain else traceback.format_exc()
            log = rig.log.read_text(errors="replace") if rig.log.exists() else ""
            return Outcome(name, "failed", seconds(), cause=cause, server_log=log[-_LOG_TAIL:])
    return Outcome(name, "passed", seconds(), figures)
