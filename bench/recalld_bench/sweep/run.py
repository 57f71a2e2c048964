"""Grows each team through the sizes, and at each one times its calls through every door."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import recalld
from recalld.server.process import spawn
from recalld_bench.contender import scratch_folder, seconds_taken
from recalld_bench.sweep import doors
from recalld_bench.sweep.cases import JOBS, READS, WRITES, Case
from recalld_bench.sweep.doors import CLI, EMBEDDED, GRPC, HTTP, MCP, Door
from recalld_bench.sweep.results import Costs, Sweep
from recalld_bench.sweep.scenes import USUAL, Scene, Shape

_SECONDS = 0.15  # For one call through one door.
_READ_ROUNDS, _WRITE_ROUNDS, _JOB_ROUNDS = 60, 10, 3
_SLOW_MS = 3_000  # No door adds enough to show beside this.


def run_sweep(
    sizes: dict[Shape, list[int]],
    calls: Collection[str],
    chosen_doors: Collection[str],
    announce: Callable[[str], None],
) -> Sweep:
    """`calls` are parts of the names of those to time. With none, all are timed."""
    costs: list[Costs] = []
    for shape, steps in sizes.items():
        with scratch_folder() as folder:
            timer = _Timer(Scene(shape, Path(folder)), Path(folder, "store"), calls, chosen_doors)
            for rows in steps if timer.costs else ():
                announce(f"{shape.name}, {rows:,} rows")
                timer.time_at(rows)
        costs += (each for each in timer.costs.values() if each.ms)
    help_seconds = median(seconds_taken(partial(doors.run_command, ["--help"])) for _ in range(3))
    return Sweep(sorted(costs, key=lambda each: -each.excess), 1000 * help_seconds)


class _Timer:
    def __init__(
        self, scene: Scene, store: Path, calls: Collection[str], chosen_doors: Collection[str]
    ) -> None:
        self._scene, self._store, self._doors = scene, store, set(chosen_doors)
        if scene.shape is not USUAL:  # It is the same call that they would start a process for.
            self._doors -= {CLI, MCP}
        self.costs = {
            case.name: Costs(case.name, scene.shape.name, case.need.name)
            for case in (*READS, *WRITES, *JOBS)
            if scene.shape in case.shapes and any(part in case.name for part in calls or [""])
        }

    def time_at(self, rows: int) -> None:
        """Reads come before any write, and jobs after all, so that each door has the same team."""
        with self._embedded() as embedded:
            self._scene.grow(rows)
            key = self._scene.db.create_key(role="admin", all_teams=True).secret
            self._time(READS, _READ_ROUNDS, embedded)
        if self._doors - {EMBEDDED}:
            with self._served(key) as served:
                self._time(READS, _READ_ROUNDS, served)
                self._time(WRITES, _WRITE_ROUNDS, served)
                self._time(JOBS, _JOB_ROUNDS, served)
        with self._embedded() as embedded:
            self._time(WRITES, _WRITE_ROUNDS, embedded)
            self._time(JOBS, _JOB_ROUNDS, embedded)

    @contextmanager
    def _embedded(self) -> Iterator[dict[str, Door]]:
        with recalld.open(self._store) as self._scene.db:
            yield {EMBEDDED: doors.sdk_door(self._scene.db)}

    @contextmanager
    def _served(self, key: str) -> Iterator[dict[str, Door]]:
        with ExitStack() as stack:
            server = stack.enter_context(spawn(self._store, "--http", "127.0.0.1:0"))
            self._scene.db = stack.enter_context(recalld.connect(server.address, api_key=key))
            served = {
                GRPC: doors.sdk_door(self._scene.db),
                HTTP: stack.enter_context(doors.http_door(server.url, key)),
                CLI: doors.cli_door(server.address, key),
            }
            if MCP in self._doors:
                team = self._scene.shape.name
                served[MCP] = stack.enter_context(doors.mcp_door(server.address, key, team))
            yield served

    def _time(self, cases: list[Case], rounds: int, available: dict[str, Door]) -> None:
        rows = self._scene.rows
        for case in cases:
            for name, door in available.items():
                costs = self.costs.get(case.name)
                if not costs or name not in self._doors or costs.by_rows.get(rows, 0) > _SLOW_MS:
                    continue
                if seconds := self._samples(case, door, rounds):
                    # The first warms up, unless there was time for no other.
                    costs.ms.setdefault(name, {})[rows] = 1000 * median(seconds[1:] or seconds)

    def _samples(self, case: Case, door: Door, rounds: int) -> list[float]:
        seconds: list[float] = []
        while len(seconds) <= rounds:
            given = case.given(self._scene)
            work = door(given.pop("team", self._scene.shape.name), case.verb, given)
            if work is None:
                break
            seconds.append(seconds_taken(work))
            if sum(seconds[1:]) > _SECONDS or seconds[0] * 1000 > _SLOW_MS:
                break
        return seconds
