"""The scenarios by name, and running one."""

from collections.abc import Callable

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
from recalld_bench.soak.outcomes import Outcome, outcome_of
from recalld_bench.soak.rig import Figures, Rig, Sizes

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


def run_scenario(name: str, seed: int, sizes: Sizes) -> Outcome:
    return outcome_of(name, lambda folder: SCENARIOS[name](Rig(folder, seed, sizes)))
