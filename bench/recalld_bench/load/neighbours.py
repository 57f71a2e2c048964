"""A quiet team's latency, alone and beside a team that floods the server or bulk-loads."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import recalld
from recalld.model.clock import SECOND, system_clock
from recalld.server.process import spawn
from recalld_bench.contender import scratch_folder
from recalld_bench.load.findings import Trial
from recalld_bench.load.generator import OK, Log, Orders, generate
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec
from recalld_bench.load.tables import Table
from recalld_bench.load.tally import tally
from recalld_bench.load.traffic import Pace, Questions, Traffic

TARGET = 3.0
_QUIET, _NOISY = "quiet", "noisy"
_OVERLOAD = 8000  # Requests a second: more than a server answers, so every stream stays busy.
_HEAD_START, _MARGIN = 1.5, 3.5  # Seconds by which a flood starts before a trial, and outlasts it.


@dataclass
class Case:
    neighbour: str
    noisy_rate: float = 0.0  # Calls or rows a second that it got through.
    p50_ms: float = 0.0
    p99_ms: float = 0.0
    failures: int = 0
    ratio: float = 1.0

    @property
    def is_met(self) -> bool:
        return self.ratio <= TARGET and not self.failures


class _Street:
    def __init__(self, db: recalld.Client, address: str, spec: Spec, pace: Pace) -> None:
        self._db, self._address, self._spec, self._pace = db, address, spec, pace
        self._present = system_clock() // SECOND
        self._population = Population(spec, self._present)
        self._questions = Questions(self._population)
        self._table = self._population.table(0)
        self._trials = 0
        for name in (_QUIET, _NOISY):
            db.team(name).load(self._table)
            db.team(name).optimize()

    def quiet_trial(self) -> Trial:
        traffic = self._traffic(self._population, _QUIET, replace(self._pace, streams=4))
        return tally(traffic, self._sender(traffic)(), None)

    @contextmanager
    def alone(self, case: Case) -> Iterator[None]:
        yield

    @contextmanager
    def flood(self, case: Case, writes: float) -> Iterator[None]:
        seconds = self._pace.warm_up + self._pace.duration + _MARGIN
        pace = replace(self._pace, rate=_OVERLOAD, duration=seconds, warm_up=0, timeout=1)
        population = Population(self._spec.model_copy(update={"writes": writes}), self._present)
        with ThreadPoolExecutor(1) as thread:
            flooding = thread.submit(self._sender(self._traffic(population, _NOISY, pace)))
            time.sleep(_HEAD_START)
            yield
            log = flooding.result()
        answered = [done for done, code in zip(log.done, log.codes, strict=True) if code == OK]
        case.noisy_rate = len(answered) / max(answered, default=1)

    @contextmanager
    def bulk_load(self, case: Case) -> Iterator[None]:
        stop, table = threading.Event(), self._table.drop_columns(["id"])

        def load() -> float:
            rows, start = 0, time.monotonic()
            while not stop.is_set():
                rows += self._db.team(_NOISY).load(table)
            return rows / (time.monotonic() - start)

        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(load)
            try:
                yield
            finally:
                stop.set()
            case.noisy_rate = loading.result()

    def settle(self) -> None:
        self._db.team(_NOISY).optimize()

    def _traffic(self, population: Population, team: str, pace: Pace) -> Traffic:
        self._trials += 1
        target = self._spec.recall_target
        return Traffic(population, self._questions, [team], pace, target, self._trials)

    def _sender(self, traffic: Traffic) -> Callable[[], Log]:
        pace, calls = traffic.pace, list(traffic.calls())
        orders = Orders(
            self._address, traffic.due.tolist(), frozenset(), pace.streams, pace.timeout
        )
        return lambda: generate(orders, calls)


def measure(memories: int, pace: Pace, announce: Callable[[str], None]) -> list[Case]:
    """`pace` is the quiet team's, but for its streams, which are the flood's."""
    announce("Preparing two teams")
    with (
        scratch_folder() as folder,
        spawn(Path(folder)) as server,
        recalld.connect(server.address) as db,
    ):
        street = _Street(db, server.address, Spec(memories=memories), pace)
        scenes = [
            (case := Case("none"), street.alone(case)),
            (case := Case("floods recalls"), street.flood(case, writes=0)),
            (case := Case("floods writes"), street.flood(case, writes=1)),
            (case := Case("bulk-loads"), street.bulk_load(case)),
        ]
        for case, scene in scenes:
            announce(f"Neighbour: {case.neighbour}")
            street.settle()
            with scene:
                trial = street.quiet_trial()
            case.failures = trial.timeouts + sum(trial.errors.values())
            if trial.reads:
                case.p50_ms, case.p99_ms = trial.reads.ms("p50"), trial.reads.ms("p99")
                case.ratio = case.p99_ms / scenes[0][0].p99_ms
    return [case for case, _ in scenes]


def table_of(cases: list[Case]) -> Table:
    rows = [
        [
            case.neighbour,
            f"{case.noisy_rate:,.0f}",
            *(f"{figure:.2f}" for figure in (case.p50_ms, case.p99_ms, case.ratio)),
            f"{case.failures:,}",
            "met" if case.is_met else "missed",
        ]
        for case in cases
    ]
    headers = ["Neighbour", "Its rate", "p50 ms", "p99 ms", "Ratio", "Failed", f"{TARGET:g}x"]
    note = "The neighbour's rate is in calls or rows a second. The clients share this machine."
    return Table("A quiet team's recalls", headers, rows, [note])
