"""Finds a peer's fastest setting that reaches the recall target."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from statistics import median

from recalld_bench.contender import Ladder, Setting
from recalld_bench.measure import misses, recall, time_searches
from recalld_bench.workload import RECALL_TARGET, Kind, QuerySet, Rows, Workload

_RACE_TURNS = 5
_STRIDE = 4


def choose_setting(ladders: Sequence[Ladder], kind: Kind, workload: Workload) -> Setting:
    """Race the cheapest rung of each ladder that reaches the target on the tuning queries.

    The measured queries can only move the winner further up its ladder. If nothing reaches the
    target, the most accurate setting is the choice.
    """
    if len(ladders) == 1 and len(ladders[0]) == 1:
        return ladders[0][0]
    rows = workload.rows
    trimmed = [_from_first_enough(ladder, kind, rows, workload.tuning) for ladder in ladders]
    for ladder in _fastest_first([ladder for ladder in trimmed if ladder], workload.tuning):
        for setting in ladder:
            if _reaches_target(setting, kind, rows, workload.measured):
                return setting
    tops = [ladder[-1] for ladder in ladders]
    return max(tops, key=lambda setting: recall(setting, kind, rows, workload.tuning))


def _from_first_enough(ladder: Ladder, kind: Kind, rows: Rows, queries: QuerySet) -> Ladder:
    """Drop the rungs that miss the target. Strides up from the bottom, as the top ones are slow."""

    def is_enough(setting: Setting) -> bool:
        return _reaches_target(setting, kind, rows, queries)

    for low in range(0, len(ladder), _STRIDE):
        high = min(low + _STRIDE, len(ladder)) - 1
        if is_enough(ladder[high]):
            return ladder[bisect_left(ladder, True, low, high, key=is_enough) :]
    return []


def _reaches_target(setting: Setting, kind: Kind, rows: Rows, queries: QuerySet) -> bool:
    """Stops at the query whose misses put the target out of reach."""
    wanted = sum(map(len, queries.exact[kind]))
    missed_so_far = accumulate(misses(setting, kind, rows, queries))
    return all((wanted - missed) / wanted >= RECALL_TARGET for missed in missed_so_far)


def _fastest_first(ladders: list[Ladder], tuning: QuerySet) -> list[Ladder]:
    """Order ladders by the median latency of their first rungs, which take turns."""
    if len(ladders) == 1:
        return ladders
    seconds: list[list[float]] = [[] for _ in ladders]
    for turn in range(_RACE_TURNS):
        for position, ladder in enumerate(ladders):
            # Not the previous ladder's queries, whose rows would still be in the CPU's caches.
            share = slice((turn + position) % _RACE_TURNS, None, _RACE_TURNS)
            seconds[position] += time_searches(ladder[0], tuning.queries[share])
    ranking = sorted(range(len(ladders)), key=lambda position: median(seconds[position]))
    return [ladders[position] for position in ranking]
