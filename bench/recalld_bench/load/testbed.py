"""A server that holds a workload's teams, for as long as trials need them."""

import secrets
import statistics
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

import psutil

import recalld
from recalld.model.clock import SECOND, system_clock
from recalld.server.process import spawn
from recalld_bench.contender import scratch_folder, seconds_taken
from recalld_bench.load.findings import Footprint, Run, Trial
from recalld_bench.load.generator import Orders, generate
from recalld_bench.load.grading import grade, sample_of
from recalld_bench.load.interrupts import endings_held
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec
from recalld_bench.load.tally import tally
from recalld_bench.load.traffic import WRITTEN, Pace, Questions, Traffic

TEAM_PREFIX = "recalld-bench-"

# A few seconds' work, which is how long Ctrl-C may have to wait.
_ROWS_IN_A_LOAD, _TEXTS_IN_A_LOAD = 25_000, 2_000

Announce = Callable[[str], None]


@contextmanager
def open_testbed(spec: Spec, server: str | None, announce: Announce) -> Iterator[Testbed]:
    """On the user's server, or else on one of its own in a temporary folder."""
    announce("Preparing the data")
    testbed = Testbed(Population(spec, system_clock() // SECOND), announce)
    with ExitStack() as stack:
        if server is not None:
            stack.enter_context(testbed.connected(server))
            stack.enter_context(testbed.teams_removed_afterwards())
            testbed.fill()
        else:
            data = Path(stack.enter_context(scratch_folder()))
            with spawn(data) as loader, testbed.connected(loader.address):
                testbed.fill()
            # A new process holds none of the load's garbage, and has opened no team.
            announce("Restarting the server")
            own = stack.enter_context(spawn(data))
            stack.enter_context(testbed.connected(own.address))
            testbed.inspect(own.pid, data)
        yield testbed


class Testbed:
    _db: recalld.Client
    _address: str
    _footprint: Footprint

    def __init__(self, population: Population, announce: Announce) -> None:
        self.spec, self._population, self._announce = population.spec, population, announce
        # 128 random bits: no user's team has this name, and no other run's.
        self._prefix = f"{TEAM_PREFIX}{secrets.token_hex(16)}-"
        self._store_of_team = [
            f"{self._prefix}{0 if self.spec.one_store else team}" for team in range(self.spec.teams)
        ]
        self._stores = list(dict.fromkeys(self._store_of_team))
        self._questions = Questions(population)
        self.query_vectors = population.pool.query_vectors
        self._trials = 0
        self._written_to: set[str] = set()
        self._process: psutil.Process | None = None

    @contextmanager
    def connected(self, address: str) -> Iterator[None]:
        with recalld.connect(address) as self._db:
            self._address = address
            self._db.teams()  # A wrong address fails here, before there is anything to remove.
            yield

    @contextmanager
    def teams_removed_afterwards(self) -> Iterator[None]:
        try:
            yield
        finally:
            with endings_held():
                with suppress(OSError):  # The terminal may be gone.
                    self._announce("Removing the benchmark's teams")
                try:
                    for name in set(self._stores).intersection(self._db.teams()):
                        self._db.team(name).drop()
                except recalld.RecalldError as error:
                    raise recalld.UnavailableError(
                        f'teams that begin with "{self._prefix}" may be left on the server. '
                        f"Remove them with `recalld team drop`. The cause: {error}"
                    ) from error

    def fill(self) -> None:
        total = sum(self._population.sizes)
        self._announce(f"Loading {total:,} memories")
        seconds = seconds_taken(self._load)
        stats = [self._db.team(name).stats() for name in self._stores]
        texts = self._population.pool.texts
        self._footprint = Footprint(
            stores=len(stats),
            memories=sum(each.memories for each in stats),
            dimension=stats[0].dimension,
            text_bytes=total * sum(len(text.encode()) for text in texts) // len(texts),
            code_bytes=sum(each.code_bytes for each in stats),
            index_bytes=sum(each.index_bytes for each in stats),
            load_seconds=seconds,
            disk_bytes=None,
            resident_bytes=None,
            first_recall_p50_ms=None,
        )

    def inspect(self, pid: int, data: Path) -> None:
        """Measure a server on this machine that has just started. It opens every team."""
        self._process = psutil.Process(pid)
        pool, send = self._population.pool, self.spec.send
        text = None if send == "vector" else pool.query_texts[0]
        vector = None if send == "text" else pool.query_vectors[0]
        seconds = [
            seconds_taken(partial(self._db.team(name).recall, text, vector=vector, k=self.spec.k))
            for name in self._stores
        ]
        self._note(disk_bytes=_size_of(data), first_recall_p50_ms=statistics.median(seconds) * 1000)

    def teams(self) -> list[recalld.Team]:
        return list(map(self._db.team, self._stores))

    def trial(
        self,
        pace: Pace,
        recall_target: float | None = None,
        meanwhile: AbstractContextManager[None] | None = None,
    ) -> Trial:
        target = recall_target or self.spec.recall_target
        self._announce(
            f"{pace.rate:,g} requests a second for {pace.duration:g} s, recall_target {target:g}"
        )
        self._forget_writes()
        self._trials += 1
        traffic = Traffic(
            self._population, self._questions, self._store_of_team, pace, target, self._trials
        )
        self._written_to = {self._store_of_team[team] for team in set(traffic.written.teams)}
        orders = Orders(
            self._address, traffic.due.tolist(), sample_of(traffic), pace.streams, pace.timeout
        )
        with meanwhile or nullcontext():
            log = generate(orders, traffic.calls())
        if self._process:
            with suppress(psutil.NoSuchProcess):  # It crashed, which the trial's errors show.
                resident = self._process.memory_info().rss
                self._note(resident_bytes=max(resident, self._footprint.resident_bytes or 0))
        return tally(traffic, log, grade(traffic, log, self._address))

    def run_of(self, trial: Trial) -> Run:
        return Run(
            name=self.spec.name,
            workload=self.spec.model_dump(),
            data=self._population.pool.origin,
            footprint=self._footprint,
            trial=trial,
        )

    def _load(self) -> None:
        step = _TEXTS_IN_A_LOAD if self.spec.send == "text" else _ROWS_IN_A_LOAD
        if self.spec.shards > 1 or self.spec.memory_budget:
            for name in self._stores:
                with _uninterrupted():
                    self._db.team(name).configure(
                        shards=self.spec.shards, memory_budget=self.spec.memory_budget
                    )
        for team, name in enumerate(self._store_of_team):
            table = self._population.table(team)
            for start in range(0, len(table), step):
                with _uninterrupted():
                    self._db.team(name).load(table[start : start + step])
        for name in self._stores:
            self._db.team(name).optimize()

    def _forget_writes(self) -> None:
        """So that every trial starts from the same memories, with no index work left over."""
        for team in map(self._db.team, self._written_to):
            team.forget(where={"outcome": WRITTEN}, all_users=True)
            team.optimize()

    def _note(self, **figures: float) -> None:
        self._footprint = self._footprint.model_copy(update=figures)


def _uninterrupted() -> AbstractContextManager[None]:
    """An abandoned write could land after its team was dropped, and make the team again."""
    return endings_held(most=1)  # A load has no deadline, so a second Ctrl-C ends it.


def _size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A compaction removed it.
            size += path.stat().st_size if path.is_file() else 0
    return size
