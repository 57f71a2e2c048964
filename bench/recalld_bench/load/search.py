"""The search for the highest rate that holds an SLO."""

import math
from collections.abc import Callable
from typing import NamedTuple

from recalld_bench.load.findings import Capacity, Trial

_PRECISION = 1.05
_HALVINGS = 3  # Lower rates give too few requests for a tail percentile.


class Searched(NamedTuple):
    capacity: Capacity
    trial: Trial  # At the capacity. If no rate held, at the lowest.
    trials: list[Trial]


def find_capacity(
    try_rate: Callable[[float], Trial], holds: Callable[[Trial], bool], start: float, most: float
) -> Searched:
    """Double the rate until it misses, then bisect."""
    trials: list[Trial] = []

    def settle(rate: float) -> Trial:
        """One stall of the machine must not cap the search, so two holds overturn a miss."""
        trials.append(try_rate(rate))
        if not holds(trials[-1]):
            trials.append(try_rate(rate))
            if holds(trials[-1]):
                trials.append(try_rate(rate))
        return trials[-1]

    held: Trial | None = None
    missed: Trial | None = None
    rate: float | None = min(start, most)
    while rate is not None:
        if holds(trial := settle(rate)):
            held = trial
        else:
            missed = trial
        rate = _next_rate(held, missed, min(start, most) / 2**_HALVINGS, most)
    capacity = Capacity(
        rate=held.rate if held else 0,
        missed_at=missed.rate if missed else None,
        is_lower_bound=missed is None or missed.generator_is_limit,
    )
    return Searched(capacity, held or trials[-1], trials)


def _next_rate(held: Trial | None, missed: Trial | None, least: float, most: float) -> float | None:
    if held and missed:
        middle = float(f"{math.sqrt(held.rate * missed.rate):.3g}")
        return middle if missed.rate > held.rate * _PRECISION else None
    if held:
        return min(2 * held.rate, most) if held.rate < most else None
    return missed.rate / 2 if missed and missed.rate > least else None
