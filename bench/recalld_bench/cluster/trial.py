"""One fault after another on one cluster, with the whole history checked after each."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

from recalld_bench.cluster.faults import FAULTS, Scene
from recalld_bench.cluster.rig import insisting, running_cluster
from recalld_bench.cluster.traffic import REPLICATED, TEAMS, Traffic
from recalld_bench.soak.rig import TEAM, Figures

_NODES = "a", "b", "c"


def run_faults(
    folder: Path,
    kinds: Sequence[str],
    count: int,
    seed: int,
    lease: float,
    announce: Callable[[str], None],
) -> Figures:
    random = Random(seed)
    plan = list(islice(_shuffled(kinds, random), count))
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
                FAULTS[kind](Scene(cluster, traffic, random, lease, victim))
                traffic.await_writes()
            insisting(traffic.check)
        return {"faults": count, **Counter(sorted(plan)), **traffic.figures()}


def _shuffled(kinds: Sequence[str], random: Random) -> Iterator[str]:
    """Each comes once before any comes again."""
    while True:
        yield from random.sample(kinds, len(kinds))
