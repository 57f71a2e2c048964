"""Runs the reference workload on recalld and its peers, side by side."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from recalld_bench.contender import Contender
from recalld_bench.errors import MissingRequirementError
from recalld_bench.measure import Entrant, heap_frozen, measure
from recalld_bench.results import ContenderResult, PeersResult
from recalld_bench.roster import Entry
from recalld_bench.throughput import Rate, recall_rates, write_rates
from recalld_bench.tuning import choose_setting
from recalld_bench.workload import RECALL_TRAFFIC, Kind, Traffic, Workload

# For each contender. Writes get longer, so that their background work falls among them.
RECALL_SECONDS = 3.0
WRITE_SECONDS = 8.0


def run_peers(
    entries: Sequence[Entry], workload: Workload, announce: Callable[[str], None]
) -> PeersResult:
    """Load the contenders one at a time, tune them, and only then time them all."""
    contenders: dict[str, Contender] = {}
    skipped: dict[str, str] = {}
    with ExitStack() as stack:
        for entry in entries:
            announce(f"Loading {entry.name}")
            try:
                contenders[entry.name] = stack.enter_context(entry.open(workload.rows))
            except MissingRequirementError as error:
                skipped[entry.name] = f"{error}. To include it, {entry.how_to_install}."

        stack.enter_context(heap_frozen())
        entrants = {}
        for name, contender in contenders.items():
            announce(f"Choosing settings for {name}")
            for kind, ladders in contender.ladders.items():
                setting = choose_setting(ladders, kind, workload)
                entrants[name, kind] = Entrant(setting, kind, workload)

        announce("Timing")
        measured = measure(entrants)
        rates = _rates(contenders, entrants, workload, announce)

    results = {
        name: ContenderResult(
            contender.load_seconds,
            {kind: measured[name, kind] for kind in contender.ladders},
            contender.index_size,
            {traffic: found[name] for traffic, found in rates.items() if name in found},
        )
        for name, contender in contenders.items()
    }
    return PeersResult(len(workload.rows), results, skipped)


def _rates(
    contenders: dict[str, Contender],
    entrants: dict[tuple[str, Kind], Entrant],
    workload: Workload,
    announce: Callable[[str], None],
) -> dict[Traffic, dict[str, Rate]]:
    """At the settings chosen for one client. The writes come last, as they change the answers."""
    rates = {}
    for traffic in RECALL_TRAFFIC:
        jobs = {
            name: entrant.setting.jobs[traffic]
            for (name, _), entrant in entrants.items()
            if traffic in entrant.setting.jobs
        }
        if jobs:
            announce(f"Counting {traffic.description}")
            rates[traffic] = recall_rates(jobs, traffic, workload, RECALL_SECONDS)
    if writers := {name: each.writing for name, each in contenders.items() if each.writing}:
        announce(f"Counting {Traffic.WRITES.description}")
        rates[Traffic.WRITES] = write_rates(writers, workload.rows, WRITE_SECONDS)
    return rates
