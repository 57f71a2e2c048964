"""Which trials each command runs."""

import os
import platform
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import psutil

from recalld.model.clock import system_clock, to_datetime
from recalld_bench.load.findings import Report, Trial
from recalld_bench.load.fleet import Demand, size_fleet
from recalld_bench.load.search import find_capacity
from recalld_bench.load.slo import Slo
from recalld_bench.load.spec import Spec
from recalld_bench.load.testbed import Announce, Testbed, open_testbed
from recalld_bench.load.traffic import Pace
from recalld_bench.load.units import show_bytes

# Never above the rate that was asked for: the server may have other work.
_RATE_SHARES = (0.25, 0.5, 0.75)
_RECALL_TARGETS = (0.7, 0.85, 0.95, 0.99, 1.0)
_RECALL_CURVE_SHARE = 0.25  # Of the rate, so that exact recalls do not queue.
_CURVE_SECONDS = 5

# Each step keeps what the one before it added. So large a budget gives every row the longest code.
_ABLATION: dict[str, dict[str, Any]] = {
    "one shared store": {"one_store": True, "memory_budget": 1 << 50, "cache": False},
    "+ a store for each team": {"one_store": False},
    "+ variable-length codes": {"memory_budget": 0},
    "+ caches": {"cache": True},
}


@dataclass(frozen=True)
class Study:
    spec: Spec
    server: str | None
    pace: Pace
    with_curves: bool
    announce: Announce

    def load(self, slo: Slo) -> Report:
        heading = self._heading()
        with open_testbed(self.spec, self.server, self.announce) as testbed:
            run = testbed.run_of(testbed.trial(self.pace))
            if self.with_curves:
                lower = [testbed.trial(self._brief(self.pace.rate * s)) for s in _RATE_SHARES]
                by_target = self._recall_curve(testbed, self.pace.rate)
                curves = {"by_rate": [*lower, run.trial], "by_recall_target": by_target}
                run = run.model_copy(update=curves)
        return Report(command="load", runs=[run], checks=slo.checks(run.trial), **heading)

    def capacity(self, slo: Slo, max_rate: float, demand: Demand | None) -> Report:
        heading = self._heading()
        with open_testbed(self.spec, self.server, self.announce) as testbed:
            capacity, trial, trials = find_capacity(
                lambda rate: testbed.trial(replace(self.pace, rate=rate)),
                slo.holds,
                self.pace.rate,
                max_rate,
            )
            curves = {
                "by_rate": sorted(trials, key=lambda each: each.rate),
                "by_recall_target": self._recall_curve(testbed, trial.rate),
            }
            run = testbed.run_of(trial).model_copy(update=curves)
        return Report(
            command="capacity",
            runs=[run],
            checks=slo.checks(trial),
            capacity=capacity,
            fleet=size_fleet(demand, capacity, run.footprint) if demand else None,
            **heading,
        )

    def ablation(self) -> Report:
        heading, spec, runs = self._heading(), self.spec, []
        for step, changes in _ABLATION.items():
            self.announce(f"Step: {step}")
            spec = spec.model_copy(update=changes)
            with open_testbed(spec, self.server, self.announce) as testbed:
                run = testbed.run_of(testbed.trial(self.pace))
            runs.append(run.model_copy(update={"name": step}))
        return Report(command="ablation", runs=runs, **heading)

    def _recall_curve(self, testbed: Testbed, rate: float) -> list[Trial]:
        if not self.with_curves or self.spec.writes == 1:
            return []
        pace = self._brief(rate * _RECALL_CURVE_SHARE)
        return [testbed.trial(pace, target) for target in _RECALL_TARGETS]

    def _brief(self, rate: float) -> Pace:
        return replace(self.pace, rate=rate, duration=min(self.pace.duration, _CURVE_SECONDS))

    def _heading(self) -> dict[str, Any]:
        system = f"{platform.system()} {platform.machine()}"
        ram = show_bytes(psutil.virtual_memory().total)
        return {
            "started_at": to_datetime(system_clock()).isoformat(timespec="seconds"),
            "setting": {
                "recalld": version("recalld"),
                "server": self.server or "started by the benchmark, on the same machine",
                "machine": f"{system}, {os.cpu_count()} cores, {ram}",
                "python": platform.python_version(),
                "streams": str(self.pace.streams),
                "warm-up": f"{self.pace.warm_up:g} s",
                "timeout": f"{self.pace.timeout:g} s",
            },
        }
