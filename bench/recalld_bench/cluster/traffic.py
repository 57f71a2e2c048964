"""The load under which faults are done, on three teams."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import recalld
from recalld import Client
from recalld_bench.cluster.callers import Caller
from recalld_bench.cluster.history import Call, lagging_reads, violations
from recalld_bench.cluster.rig import Cluster
from recalld_bench.soak.model import Model, repeating
from recalld_bench.soak.rig import PATIENCE, TEAM, Figures, eventually, require

ALONE, REPLICATED = "alone", "replicated"
TEAMS = ALONE, REPLICATED, TEAM  # The last has the soak's loads, forgets and erasures.

# Short, so that a node that wakes up finds calls that began after it had been deposed.
PINNED_TIMEOUT = 0.5
_ROAMING_TIMEOUT = 10.0
_ROAMING = 3
_PAUSE = 0.1
_STEADY_ROWS = 200


class Traffic:
    """Roaming callers go to any node. Pinned ones keep to one, whatever has become of it."""

    def __init__(self, cluster: Cluster, seed: int, stack: ExitStack) -> None:
        self._cluster, self._model = cluster, Model(seed, _STEADY_ROWS)
        self._histories: dict[str, list[Call]] = {ALONE: [], REPLICATED: []}

        def callers(name: str, db: Client, *, by_owner: bool) -> list[Caller]:
            stack.enter_context(db)
            histories = self._histories.items()
            return [Caller(name, db.team(t), h, seed, by_owner=by_owner) for t, h in histories]

        self._roaming, self._pinned, self._watching = [], [], []
        for number in range(_ROAMING):
            db = cluster.connect(_ROAMING_TIMEOUT)
            self._roaming += callers(f"roaming{number}", db, by_owner=False)
        for name, node in cluster.nodes.items():
            pinned = partial(recalld.connect, node.address, timeout=PINNED_TIMEOUT)
            self._pinned += callers(f"at-{name}", pinned(), by_owner=True)
            self._watching += callers(f"watching-{name}", pinned(), by_owner=True)
        any_node = recalld.connect(node.address, timeout=PATIENCE)
        self._auditors = callers("auditor", any_node, by_owner=True)
        self._model.fill(cluster.db.team(TEAM))

    @contextmanager
    def running(self, counter: str) -> Iterator[None]:
        for caller in (*self._roaming, *self._pinned, *self._watching):
            caller.counter = counter
        steps: list[Callable[[], object]] = [c.step for c in (*self._roaming, *self._pinned)]
        steps += (caller.look for caller in self._watching)
        with (
            self._model.writing(self._cluster.db.team(TEAM), pause=3 * _PAUSE),
            repeating(steps, _PAUSE),
        ):
            yield

    def await_writes(self) -> None:
        """Until each team has acknowledged a write that began after now."""
        now = time.monotonic()

        def written() -> set[str]:
            return {caller.team.name for caller in self._roaming if caller.wrote_at > now}

        eventually(lambda: written() == self._histories.keys(), "writes never resumed")

    def check(self) -> None:
        """All that has happened so far. Nothing may be running."""
        self._model.check(self._cluster.db.team(TEAM))
        for auditor, (team, history) in zip(self._auditors, self._histories.items(), strict=True):
            kept = len(history)
            auditor.audit()
            found = violations(history)
            require(not found, "\n".join([f'{len(found)} violations in "{team}":', *found[:5]]))
            history[kept:] = [call for call in history[kept:] if call.verb == "guard"]

    def figures(self) -> Figures:
        calls = [call for history in self._histories.values() for call in history]
        writes = Counter(call.answer for call in calls if call.verb == "write")
        return {
            "calls checked": len(calls),
            "acknowledged writes": writes["done"] + self._model.steps,
            "writes of unknown fate": writes["unknown"],
            "erasures": len(self._model.eraser.erased),
            "reads at a replica that lagged": lagging_reads(self._histories[REPLICATED]),
        }
