"""A cluster of real processes on loopback: nodes, PostgreSQL and an S3 bucket."""

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

import recalld
from recalld import Client, ConflictError, UnavailableError
from recalld.client.placement import Placement
from recalld.server.process import spawn
from recalld_bench.cluster.relay import Relay
from recalld_bench.cluster.seaweed import Bucket, throwaway_bucket
from recalld_bench.contenders.servers import LOOPBACK, free_port
from recalld_bench.postgres import PostgresServer, throwaway_postgres, throwaway_standby
from recalld_bench.soak.rig import PATIENCE


class Node:
    """It keeps its name, its address and its folder from one start to the next."""

    def __init__(self, name: str, folder: Path, variables: Mapping[str, str]) -> None:
        self.name, self.data, self.address = name, folder / name, f"{LOOPBACK}:{free_port()}"
        self._log, self._running = folder / f"server-{name}.log", ExitStack()
        self._launcher = ["env", *(f"-u{each}" for each in os.environ if each.startswith("AWS_"))]
        self._launcher += (f"{variable}={value}" for variable, value in variables.items())
        self.process: psutil.Process | None = None

    def start(self) -> None:
        options = "--listen", self.address, "--node-name", self.name
        with self._log.open("ab") as log:
            server = spawn(self.data, *options, launcher=self._launcher, log=log)
            self.process = psutil.Process(self._running.enter_context(server).pid)

    def signal(self, number: int) -> None:
        if self.process:
            with suppress(psutil.NoSuchProcess):
                self.process.send_signal(number)

    def stop(self) -> None:
        """Cleanly, which gives up its lease."""
        self._running.close()

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.stop()


@dataclass
class Cluster:
    nodes: dict[str, Node]
    db: Client  # It calls whichever node suits.
    bucket: Bucket
    databases: list[PostgresServer]  # The primary, and then any standby.
    to_postgres: dict[str, list[Relay]]  # From each node.
    to_objects: Relay

    def connect(self, timeout: float) -> Client:
        return recalld.connect([node.address for node in self.nodes.values()], timeout=timeout)

    def placement(self, team: str) -> Placement:
        return next(each for each in self.db.cluster().teams if each.team == team)

    def owner(self, team: str) -> Node:
        while not (name := self.placement(team).owner):
            self.db.team(team).stats()  # A call gives it one.
        return self.nodes[name]

    def gather(self, teams: Iterable[str], node: Node) -> None:
        for team in teams:
            insisting(partial(self.db.team(team).move, node.name))

    def others(self, node: Node) -> list[Node]:
        return [other for other in self.nodes.values() if other is not node]


def insisting[Result](call: Callable[[], Result]) -> Result:
    """A node may still be coming back from a fault, or lose a short lease on a busy machine."""
    give_up = time.monotonic() + PATIENCE
    while True:
        try:
            return call()
        except UnavailableError, ConflictError:
            if time.monotonic() > give_up:
                raise
            time.sleep(0.1)


@contextmanager
def running_cluster(
    folder: Path, names: Sequence[str], lease: float, *, for_faults: bool = False
) -> Iterator[Cluster]:
    """For faults, PostgreSQL has a standby, and nodes reach both and the bucket through relays."""
    with ExitStack() as stack:

        def relay(port: int) -> Relay:
            return stack.enter_context(closing(Relay(port)))

        bucket = stack.enter_context(throwaway_bucket())
        databases = [primary := stack.enter_context(throwaway_postgres({}))]
        if for_faults:
            databases.append(stack.enter_context(throwaway_standby(primary)))
        to_objects = relay(bucket.port)
        to_postgres = {name: [relay(each.port) for each in databases] for name in names}
        nodes = {}
        for name in names:
            ports = [each.port for each in to_postgres[name]] if for_faults else []
            variables = bucket.variables(to_objects.port if for_faults else bucket.port) | {
                "RECALLD_CLUSTER": primary.url(ports=ports),
                "RECALLD_OBJECTS": bucket.url,
                "RECALLD_LEASE": f"{lease}s",
            }
            nodes[name] = Node(name, folder, variables)
            stack.callback(nodes[name].kill)
        with ThreadPoolExecutor(len(nodes)) as threads:
            list(threads.map(Node.start, nodes.values()))
        db = recalld.connect([node.address for node in nodes.values()], timeout=PATIENCE)
        yield Cluster(nodes, stack.enter_context(db), bucket, databases, to_postgres, to_objects)
