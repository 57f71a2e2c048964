"""Runs the reference workload on recalld and its peers, side by side."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from recalld_bench.contender import Contender
from recalld_bench.errors import MissingRequirementError
from recalld_bench.measure import Entrant, heap_frozen, measure
from recalld_bench.results import ContenderResult, PeersResult
from recalld_bench.roster import Entry
from recalld_bench.sweep import choose_setting
from recalld_bench.workload import Workload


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

    results = {
        name: ContenderResult(
            contender.load_seconds,
            {kind: measured[name, kind] for kind in contender.ladders},
            contender.index_size,
        )
        for name, contender in contenders.items()
    }
    return PeersResult(len(workload.rows), results, skipped)
