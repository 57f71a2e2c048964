"""Two reports side by side. A change counts only if it is both large and clear of the noise."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Literal

from recalld_bench.errors import BadFileError
from recalld_bench.load.findings import Capacity, Finding, Latency, Report, Run, Trial
from recalld_bench.load.units import show_bytes, show_ms

_PERCENTILES = ("p50", "p95", "p99", "p99.9")
_SMALLEST_MS = 0.05
# Of all pairs of windows, one from each run. By chance, 8 against 8 reach it once in a hundred.
_CLEAR_SHARE_OF_PAIRS = 0.85
_SMALLEST_RECALL = 0.01
_STANDARD_ERRORS = 2.5
_INDEX_TOLERANCE = 0.05  # Its size does not vary with the machine's mood.

Verdict = Literal["regression", "improvement", "same", "within noise", "too few requests"]


class Change(Finding):
    name: str
    before: str
    after: str
    ratio: float | None
    verdict: Verdict


class Comparison(Finding):
    changes: list[Change]
    differences: list[str]  # In how the two were run.

    @property
    def regressions(self) -> int:
        return sum(change.verdict == "regression" for change in self.changes)


def compare(before: Report, after: Report, tolerance: float) -> Comparison:
    if (before.command, len(before.runs)) != (after.command, len(after.runs)):
        raise BadFileError(
            f"the reports are of `{before.command}` with {len(before.runs)} runs and of "
            f"`{after.command}` with {len(after.runs)}. Compare two of a kind."
        )
    changes, differences = [], list(_differences(before.setting, after.setting))
    if before.capacity and after.capacity:
        changes.append(_capacity(before.capacity, after.capacity, tolerance))
        objectives = ([check.objective for check in each.checks] for each in (before, after))
        differences += _differences(*({"SLO": sorted(each)} for each in objectives))
    for old, new in zip(before.runs, after.runs, strict=True):
        differences += _differences(old.workload, new.workload)
        found = list(_sizes(old, new, tolerance))
        trials = _at_one_rate(old, new) if before.capacity else (old.trial, new.trial)
        if trials:
            differences += _differences(*({"rate": t.rate, "duration": t.duration} for t in trials))
            found = [*_trials(*trials, tolerance), *found]
        prefix = f"{old.name}: " if len(before.runs) > 1 else ""
        changes += [each.model_copy(update={"name": prefix + each.name}) for each in found]
    return Comparison(changes=changes, differences=list(dict.fromkeys(differences)))


def _differences(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for key in {**before, **after}:
        if key != "description" and before.get(key) != after.get(key):
            yield f"{key} was {before.get(key)}, and is {after.get(key)}"


def _at_one_rate(before: Run, after: Run) -> tuple[Trial, Trial] | None:
    """At their own capacities, two searches both sit just under the SLO, which says nothing."""
    old, new = ({trial.rate: trial for trial in run.by_rate} for run in (before, after))
    held = [
        rate for rate in old if rate in new and rate <= min(before.trial.rate, after.trial.rate)
    ]
    return (old[max(held)], new[max(held)]) if held else None


def _trials(before: Trial, after: Trial, tolerance: float) -> Iterator[Change]:
    at = f" at {before.rate:,g}/s" if before.rate == after.rate else ""
    pairs = {"read": (before.reads, after.reads), "write": (before.writes, after.writes)}
    for (kind, (old, new)), percentile in product(pairs.items(), _PERCENTILES):
        if old and new:
            verdict = _latency_verdict(old, new, percentile, tolerance)
            name = f"{kind} {percentile}{at}, ms"
            yield _change(name, old.ms(percentile), new.ms(percentile), show_ms, verdict)
    if (was := before.recall) and (now := after.recall):
        loss, noise = was.mean - now.mean, math.hypot(was.standard_error, now.standard_error)
        verdict = _verdict(loss, abs(loss) > _SMALLEST_RECALL, abs(loss) > _STANDARD_ERRORS * noise)
        yield _change("recall", was.mean, now.mean, "{:.3f}".format, verdict)
    shares = before.failures / before.requests, after.failures / after.requests
    # Counts of rare events vary by their square root. But from none, even one is news.
    noise = math.hypot(*(math.sqrt(each.failures) / each.requests for each in (before, after)))
    rise = shares[1] - shares[0]
    is_clear = not min(shares) or abs(rise) > _STANDARD_ERRORS * noise
    verdict = _verdict(rise, _is_large(*shares, tolerance), is_clear)
    yield _change("errors and timeouts", *shares, "{:.3%}".format, verdict)


def _latency_verdict(before: Latency, after: Latency, percentile: str, tolerance: float) -> Verdict:
    if not (before.resolves(percentile) and after.resolves(percentile)):
        return "too few requests"
    old, new = before.percentiles[percentile], after.percentiles[percentile]
    rise = new.ms - old.ms
    agree = [(now - was) * rise > 0 for was, now in product(old.windows_ms, new.windows_ms)]
    return _verdict(
        rise,
        _is_large(old.ms, new.ms, tolerance) and abs(rise) > _SMALLEST_MS,
        sum(agree) >= _CLEAR_SHARE_OF_PAIRS * len(agree),
    )


def _capacity(before: Capacity, after: Capacity, tolerance: float) -> Change:
    loss = before.rate - after.rate
    lower = after if loss > 0 else before
    is_clear = not (lower.rate and lower.is_lower_bound)
    verdict = _verdict(loss, _is_large(before.rate, after.rate, tolerance), is_clear)
    return _change("capacity, requests/s", before.rate, after.rate, "{:,g}".format, verdict)


def _sizes(before: Run, after: Run, tolerance: float) -> Iterator[Change]:
    old, new = before.footprint, after.footprint
    for name, was, now, allowed in (
        ("index", old.index_bytes, new.index_bytes, _INDEX_TOLERANCE),
        ("disk", old.disk_bytes, new.disk_bytes, tolerance),
        ("resident", old.resident_bytes, new.resident_bytes, tolerance),
    ):
        if was and now:
            verdict = _verdict(now - was, _is_large(was, now, allowed), is_clear=True)
            yield _change(name, was, now, show_bytes, verdict)


def _is_large(before: float, after: float, tolerance: float) -> bool:
    return max(before, after) > min(before, after) * (1 + tolerance)


def _verdict(worsening: float, is_large: bool, is_clear: bool) -> Verdict:
    if not is_large:
        return "same"
    if not is_clear:
        return "within noise"
    return "regression" if worsening > 0 else "improvement"


def _change(
    name: str, before: float, after: float, show: Callable[[float], str], verdict: Verdict
) -> Change:
    ratio = after / before if before else None
    return Change(name=name, before=show(before), after=show(after), ratio=ratio, verdict=verdict)
