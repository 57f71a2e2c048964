"""How fast a cluster fails over, moves a team, recalls, and opens a team that it has no copy of."""

import itertools
import shutil
import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import recalld
from recalld import RecalldError, Team
from recalld.cluster.joining import LEASE
from recalld.model.clock import SECOND, system_clock
from recalld.server.process import spawn
from recalld_bench.cluster.rig import Cluster, running_cluster
from recalld_bench.contender import seconds_taken
from recalld_bench.corpus import Vectors
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec
from recalld_bench.measure import heap_frozen
from recalld_bench.soak.model import repeating
from recalld_bench.soak.rig import Figures, require

RESUMED = "seconds until writes resume, at worst"
FAILED_CALLS, PAUSE = "failed calls during moves", "longest write during a move, ms"
SLOWDOWN = "recall on the owner, times the single node's p50"
FIRST_RECALL = "first recall from the object store, median ms"

_SMALL_SHARE = 10  # The teams that are not moved have a tenth of the rows.
_CALLERS, _CALL_PAUSE = 2, 0.01  # Of writers, and as many readers.
_TURNS, _TURN = 10, 100  # For each repeat, and recalls in each.


@dataclass(frozen=True)
class Sizes:
    rows: int
    repeats: int


def failover(folder: Path, sizes: Sizes, seed: int) -> Figures:
    """From kill -9 until the next write is acknowledged. The heir has no copy of the team."""
    rows, random, seconds = _Rows(sizes.rows // _SMALL_SHARE), Random(seed), []
    with _two_nodes(folder) as cluster:
        team = rows.fill(cluster.db.team("failover"))
        for _ in range(sizes.repeats):
            owner = cluster.owner(team.name)
            rows.write(team)
            time.sleep(random.uniform(0, LEASE / 3))  # Anywhere between two heartbeats.
            seconds.append(seconds_taken(owner.kill) + seconds_taken(partial(rows.write, team)))
            shutil.rmtree(owner.data)
            owner.start()
    return _rounded({RESUMED: max(seconds), "at best": min(seconds)})


def move(folder: Path, sizes: Sizes, seed: int) -> Figures:
    rows, moves = _Rows(sizes.rows), []
    failures: list[RecalldError] = []
    writes: list[float] = []
    reads: list[float] = []

    def timed(call: Callable[[Team], object], seconds: list[float]) -> None:
        try:
            seconds.append(seconds_taken(partial(call, team)))
        except RecalldError as error:
            failures.append(error)

    with _two_nodes(folder) as cluster, heap_frozen():
        team = rows.fill(cluster.db.team("moved"))
        rows.write(team)
        steps = [partial(timed, rows.write, writes), partial(timed, rows.recall, reads)]
        with repeating(steps * _CALLERS, _CALL_PAUSE):
            for _ in range(sizes.repeats):
                (heir,) = cluster.others(cluster.owner(team.name))
                moves.append(seconds_taken(partial(team.move, heir.name)))
                require(cluster.owner(team.name) is heir, "the team did not move")
                time.sleep(LEASE / 2)  # The last owner deletes its copy meanwhile.
        stored = team.count() - sizes.rows - 1
        require(0 <= stored - len(writes) <= len(failures), f"{len(writes)} writes left {stored}")
    return _rounded(
        {
            FAILED_CALLS: len(failures),
            PAUSE: max(writes) * 1000,
            "median write, ms": statistics.median(writes) * 1000,
            "longest recall, ms": max(reads) * 1000,
            "calls": len(writes) + len(reads),
            "median move, seconds": statistics.median(moves),
        }
    )


def recall(folder: Path, sizes: Sizes, seed: int) -> Figures:
    """Both get the same queries, in short turns, so that a noisy machine treats them alike."""
    rows, random = _Rows(sizes.rows // _SMALL_SHARE), Random(seed)
    with (
        _two_nodes(folder) as cluster,
        spawn(folder / "single") as server,
        recalld.connect(server.address) as single,
        heap_frozen(),
    ):
        teams = [rows.fill(db.team("recalled")) for db in (cluster.db, single)]
        seconds: list[list[float]] = [[], []]
        for _ in range(_TURNS * sizes.repeats):
            queries = [rows.new_vector() for _ in range(_TURN)]
            for side in random.sample(range(2), 2):
                searches = (partial(teams[side].recall, vector=query) for query in queries)
                seconds[side] += map(seconds_taken, searches)
    owner, alone = (statistics.median(each) * 1000 for each in seconds)
    return _rounded({SLOWDOWN: owner / alone, "owner, ms": owner, "single node, ms": alone})


def first_recall(folder: Path, sizes: Sizes, seed: int) -> Figures:
    """The teams' owner has left, and the node that remains has been serving another team."""
    rows = _Rows(sizes.rows // _SMALL_SHARE)
    with _two_nodes(folder) as cluster, heap_frozen():
        names, (leaving, staying) = map(str, range(sizes.repeats)), cluster.nodes.values()
        teams = []
        for name, node in [*((name, leaving) for name in names), ("warm", staying)]:
            cluster.gather([name], node)
            teams.append(rows.fill(cluster.db.team(name)))
        warm, placement = teams.pop(), cluster.placement("0")
        require(placement.snapshot_bytes and not placement.log_bytes, "there is no snapshot")
        leaving.stop()
        with recalld.connect(staying.address) as db:
            rows.recall(db.team(warm.name))
            seconds = [seconds_taken(partial(rows.recall, db.team(team.name))) for team in teams]
    return _rounded(
        {
            FIRST_RECALL: statistics.median(seconds) * 1000,
            "at worst, ms": max(seconds) * 1000,
            "snapshot, MB": placement.snapshot_bytes / 1e6,
        }
    )


class _Rows:
    """The load benchmark's memories, of 384 dimensions."""

    def __init__(self, count: int) -> None:
        self._population = Population(Spec(memories=count), system_clock() // SECOND)
        self._numbers = itertools.count()

    def fill(self, team: Team) -> Team:
        team.load(self._population.table(0))
        team.optimize()
        return team

    def new_vector(self) -> Vectors:
        """No two are alike, so no cache knows it."""
        pool, number = self._population.pool, next(self._numbers)
        lap, row = divmod(number, len(pool.query_vectors))
        vector: Vectors = pool.query_vectors[row] + pool.vectors[lap % len(pool.vectors)] / 10
        return vector

    def write(self, team: Team) -> None:
        team.remember("a note", vector=self.new_vector(), id=f"new-{next(self._numbers)}")

    def recall(self, team: Team) -> None:
        require(team.recall(vector=self.new_vector()), "a recall found nothing")


def _two_nodes(folder: Path) -> AbstractContextManager[Cluster]:
    return running_cluster(folder, "ab", LEASE)


def _rounded(figures: Figures) -> Figures:
    return {name: round(figure, 3) for name, figure in figures.items()}
