"""A damaged file of compiled kernels is compiled again, and never run."""

from itertools import cycle, islice, product
from random import Random
from typing import Any

from recalld_bench.soak.damage import HARMS
from recalld_bench.soak.rig import Figures, Rig, require

_SUFFIXES = ("nbi", "nbc")  # A kernel's index, and its code.


def run(rig: Rig) -> Figures:
    """A kernel of its own stands for the real ones, which would take half a minute each time."""
    import numba

    from recalld_kernels.caching import keep_in

    def was_cached() -> bool:
        kernel: Any = numba.njit(_tripled)
        keep_in(rig.folder, kernel)
        require(kernel(14) == 42, "a kernel gave a wrong answer")
        return bool(kernel.stats.cache_hits)

    was_cached()
    random, kinds = Random(rig.seed), list(product(_SUFFIXES, HARMS))
    cases = max(rig.sizes.cases, len(kinds))
    for suffix, harm in islice(cycle(kinds), cases):
        harm(next(rig.folder.glob(f"*/*.{suffix}")), random)
        require(not was_cached(), f"a .{suffix} file was used after {harm.__name__}")
        require(was_cached(), f"a .{suffix} file was not replaced after {harm.__name__}")
    return {"rebuilt": cases}


def _tripled(number: int) -> int:
    return 3 * number
