"""Service level objectives, such as p99=5ms, and whether a trial meets them."""

from collections.abc import Sequence
from dataclasses import dataclass

from recalld_bench.load.findings import PERCENTILES, Check, Trial
from recalld_bench.load.spec import Spec
from recalld_bench.load.units import parse_seconds, parse_share, show_ms

_WRITE, _RECALL, _FAILURES = "write.", "recall", "failures"


@dataclass(frozen=True)
class Slo:
    limits: dict[str, float]  # Milliseconds for a percentile, else a share.

    @classmethod
    def parse(cls, typed: Sequence[str], spec: Spec, timeout: float) -> Slo:
        limits = {}
        for term in (term for each in typed for term in each.split(",")):
            name, _, value = map(str.strip, term.lower().partition("="))
            if name in (_RECALL, _FAILURES):
                limits[name] = parse_share(value)
            elif name.removeprefix(_WRITE) not in PERCENTILES:
                raise ValueError(
                    f'"{term}" is not an objective such as p99=5ms, write.p99=20ms, recall=0.95 or '
                    f"failures=0.1%. The percentiles are {', '.join(PERCENTILES)}."
                )
            elif (seconds := parse_seconds(value)) >= timeout:
                raise ValueError(f'"{term}" is not under the timeout, {timeout:g} s. Raise that.')
            else:
                limits[name] = seconds * 1000
            about_writes = name.startswith(_WRITE)
            if name != _FAILURES and spec.writes == (0 if about_writes else 1):
                kind = "writes" if about_writes else "recalls"
                raise ValueError(f'"{term}" is about {kind}, and the workload has none.')
        if limits:
            limits.setdefault(_FAILURES, 0.0)  # Or a server could pass by refusing quickly.
        return cls(limits)

    def checks(self, trial: Trial) -> list[Check]:
        return [_check(name, limit, trial) for name, limit in self.limits.items()]

    def holds(self, trial: Trial) -> bool:
        return all(check.met for check in self.checks(trial))

    def read_limits_ms(self) -> dict[str, float]:
        return {name: limit for name, limit in self.limits.items() if name in PERCENTILES}


def _check(name: str, limit: float, trial: Trial) -> Check:
    measured, met = "no answers", False
    if name == _FAILURES:
        objective = f"at most {limit * 100:g}% fail" if limit else "no errors or timeouts"
        measured = f"{trial.failures:,} of {trial.requests:,}"
        met = trial.failures / trial.requests <= limit
    elif name == _RECALL:
        objective = f"recall at least {limit:g}"
        if trial.recall:
            measured, met = f"{trial.recall.mean:.3f}", trial.recall.mean >= limit
    else:
        percentile = name.removeprefix(_WRITE)
        kind, latency = ("read", trial.reads) if percentile == name else ("write", trial.writes)
        objective = f"{kind} {percentile} at most {limit:g} ms"
        if latency:
            measured, met = f"{show_ms(latency.ms(percentile))} ms", latency.ms(percentile) <= limit
            if percentile != "max" and not latency.resolves(percentile):
                measured += f", from only {latency.count:,} requests"
    return Check(objective=objective, measured=measured, met=met)
