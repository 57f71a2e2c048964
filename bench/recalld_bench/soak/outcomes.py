"""Running a scenario in a folder of its own, and how it ended."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from recalld import RecalldError
from recalld_bench.contender import scratch_folder
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak.rig import BrokenPromiseError, Figures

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


def outcome_of(name: str, run: Callable[[Path], Figures]) -> Outcome:
    start = time.monotonic()

    def seconds() -> float:
        return round(time.monotonic() - start, 1)

    with scratch_folder() as folder:
        try:
            figures = run(Path(folder).resolve())
        except MissingRequirementError as error:
            return Outcome(name, "not run", seconds(), cause=str(error))
        except Exception as error:  # Whatever it is, the other scenarios are still worth running.
            is_plain = isinstance(error, BrokenPromiseError | RecalldError)
            cause = str(error) if is_plain else traceback.format_exc()
            logs = sorted(Path(folder).glob("server*.log"))
            ends = "".join(log.read_text(errors="replace")[-_LOG_TAIL:] for log in logs)
            return Outcome(name, "failed", seconds(), cause=cause, server_log=ends)
    return Outcome(name, "passed", seconds(), figures)
