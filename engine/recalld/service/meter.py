"""Counts and times of calls. A Prometheus histogram would cost each call ten times as much."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from recalld.v1.recalld_pb2 import CallStats, FailureCount

_BOUNDS = (*(step / 10**power for power in (4, 3, 2, 1, 0) for step in (1, 2.5, 5)), 10.0, 60.0)


class Tally:
    """It has no lock: CPython does not switch threads inside these additions."""

    __slots__ = ("counts", "failures", "seconds")

    def __init__(self) -> None:
        self.counts = [0] * (len(_BOUNDS) + 1)
        self.seconds = 0.0
        self.failures: Counter[str] = Counter()

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(_BOUNDS, seconds)] += 1
        self.seconds += seconds


class Meter:
    def __init__(self, calls: Iterable[str]) -> None:
        self.tallies = {name: Tally() for name in calls}
        self.streams: set[object] = set()  # A door keeps its open ones here.

    def stats(self) -> list[CallStats]:
        return [
            CallStats(
                call=name,
                seconds=tally.seconds,
                counts=tally.counts,
                bounds=_BOUNDS,
                failures=[FailureCount(status=s, count=n) for s, n in dict(tally.failures).items()],
            )
            for name, tally in self.tallies.items()
            if any(tally.counts)
        ]
