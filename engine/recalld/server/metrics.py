"""A node's status, as Prometheus reads it."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from recalld.v1.recalld_pb2 import Status

_GAUGES = {
    "keys": "API keys that are not revoked.",
    "teams": "Teams in the store.",
    "teams_in_ram": "Teams whose index is open.",
    "calls_in_flight": "Calls that are admitted and not yet answered.",
    "calls_waiting": "Calls that wait for a turn.",
    "streams": "Open Exchange streams.",
    "merges_due": "Teams that wait for the merger.",
    "erasures_pending": "Teams with erased bytes still on disk.",
}
_COUNTERS = {"merges_done": "Steps of background work.", "merges_failed": "Steps that failed."}
_CACHE_FIGURES = {
    "hits": (CounterMetricFamily, "Look-ups that a cache answered."),
    "misses": (CounterMetricFamily, "Look-ups that it did not."),
    "bytes": (GaugeMetricFamily, "A cache's size."),
    "budget": (GaugeMetricFamily, "The most bytes that it may take."),
}


def exposition(status: Status) -> bytes:
    return generate_latest(_Figures(status))


class _Figures(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield from ProcessCollector(registry=None).collect()
        yield GaugeMetricFamily("recalld_problems", "Of `recalld health`.", len(status.problems))
        for family, figures in ((GaugeMetricFamily, _GAUGES), (CounterMetricFamily, _COUNTERS)):
            for name, meaning in figures.items():
                yield family(f"recalld_{name}", meaning, getattr(status, name))
        tiers = GaugeMetricFamily("recalld_memories", "Of the teams in RAM.", labels=["tier"])
        for tier in status.tiers:
            tiers.add_metric([tier.tier], tier.memories)
        yield tiers
        for name, (kind, meaning) in _CACHE_FIGURES.items():
            caches = kind(f"recalld_cache_{name}", meaning, labels=["cache"])
            for cache in status.caches:
                caches.add_metric([cache.name], getattr(cache, name))
            yield caches
        yield from self._calls()

    def _calls(self) -> Iterator[Metric]:
        times = HistogramMetricFamily("recalld_call_seconds", "In the service.", labels=["call"])
        failures = CounterMetricFamily(
            "recalld_call_failures", "By gRPC status.", labels=["call", "status"]
        )
        for call in self._status.calls:
            buckets = zip([*map(str, call.bounds), "+Inf"], accumulate(call.counts), strict=True)
            times.add_metric([call.call], list(buckets), call.seconds)
            for failure in call.failures:
                failures.add_metric([call.call, failure.status], failure.count)
        yield from (times, failures)
