"""One fault after another on one cluster, with the whole history checked after each."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random

from recalld_bench.cluster.faults import FAULTS, Scene
from recalld_bench.cluster.rig import insisting, running_cluster
from recalld_bench.cluster.traffic import REPLICATED, TEAMS, Traffic
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak.rig import TEAM, BrokenPromiseError, Figures

_NODES = "a", "b", "c"


def plan_faults(kinds: Sequence[str], count: int, seed: int) -> list[str]:
    """Each kind comes once before any comes again."""
    random = Random(seed)
    return [kind for _ in range(count) for kind in random.sample(kinds, len(kinds))][:count]


def run_faults(
    folder: Path, plan: Sequence[str], seed: int, lease: float, announce: Callable[[str], None]
) -> Figures:
    random, count = Random(seed), len(plan)
    with running_cluster(folder, _NODES, lease, for_faults=True) as cluster, ExitStack() as stack:
        traffic = Traffic(cluster, seed, stack)
        for number, kind in enumerate(plan, 1):
            victim = cluster.nodes[random.choice(_NODES)]
            announce(f'fault {number} of {count}: {kind}, with "{victim.name}" as the owner')
            with traffic.running(f"counter {number}"):
                traffic.await_writes()
                cluster.gather(TEAMS, victim)
                replicas = [node.name for node in cluster.others(victim)]
                for team in (REPLICATED, TEAM):
                    insisting(partial(cluster.db.team(team).replicate, replicas))
                time.sleep(random.uniform(0.1, 0.5))
                try:
                    FAULTS[kind](Scene(cluster, traffic, random, lease, victim))
                except MissingRequirementError as error:  # It ran before, so this is no skip.
                    raise BrokenPromiseError(str(error)) from error
                traffic.await_writes()
            insisting(traffic.check)
        return {"faults": count, **Counter(sorted(plan)), **traffic.figures()}
