"""The measurements by name, and the targets that their figures are held to."""

from collections.abc import Callable, Sequence
from pathlib import Path

from recalld_bench.cluster import speed
from recalld_bench.cluster.log_rate import log_rate
from recalld_bench.soak.outcomes import Outcome
from recalld_bench.soak.rig import Figures
from recalld_bench.targets import Target, judge

MEASUREMENTS: dict[str, Callable[[Path, speed.Sizes, int], Figures]] = {
    "failover": speed.failover,
    "move": speed.move,
    "recall": speed.recall,
    "first-recall": speed.first_recall,
    "log": log_rate,
}
_AT_MOST = {
    speed.RESUMED: 5,
    speed.FAILED_CALLS: 0,
    speed.PAUSE: 500,
    speed.SLOWDOWN: 1.1,
    speed.FIRST_RECALL: 250,
}


def cluster_targets(outcomes: Sequence[Outcome]) -> list[Target]:
    figures = {name: figure for each in outcomes for name, figure in each.figures.items()}
    # The faults end at the first broken promise, and then give no figures.
    verdict = next((each.verdict for each in outcomes if each.scenario == "faults"), "not run")
    broken = None if verdict == "not run" else int(verdict == "failed")
    return [
        judge("faults that broke a promise", "at most", 0, broken),
        *(judge(name, "at most", goal, figures.get(name)) for name, goal in _AT_MOST.items()),
    ]
