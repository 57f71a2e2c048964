"""Many clients at once, each in a process of its own so that no GIL is shared."""

import multiprocessing
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Protocol

from recalld_bench.contender import Answer, Job
from recalld_bench.measure import heap_frozen

# Time for every client to get its order, so that all start together.
_NOTICE_SECONDS = 0.05
_EXIT_SECONDS = 10

# For each request, the numbers of its items, and the items.
Batches = Iterator[tuple[Sequence[int], Sequence[Any]]]


class Feed(Protocol):
    """One client's share of the work. It is pickled."""

    def batches(self) -> Batches:
        """They never run out."""


class Turn(NamedTuple):
    """`answers` are by item number. Writes have none."""

    items: int
    seconds: float
    answers: dict[int, Answer]


@dataclass(frozen=True)
class Crowd[Key]:
    _pipes: list[Connection]

    def run(self, key: Key, seconds: float) -> Turn:
        """Have every client repeat that job, with one request in flight.

        The turn lasts until the last answer is in, so each request is counted and paid for.
        """
        start = time.perf_counter() + _NOTICE_SECONDS  # Every process reads the same clock.
        for pipe in self._pipes:
            pipe.send((key, start, seconds))
        turns: list[Turn] = self.replies()
        return Turn(
            sum(turn.items for turn in turns),
            max(turn.seconds for turn in turns),
            {number: answer for turn in turns for number, answer in turn.answers.items()},
        )

    def replies(self) -> list[Any]:
        try:
            return [pipe.recv() for pipe in self._pipes]
        except EOFError, ConnectionError:
            raise ChildProcessError(
                "a client of the benchmark failed: see its error above"
            ) from None


@contextmanager
def gather[Key](jobs: Mapping[Key, Job], feeds: Sequence[Feed]) -> Iterator[Crowd[Key]]:
    """A client for each feed, connected for every job until the block ends."""
    context = multiprocessing.get_context("spawn")  # Neither gRPC nor FAISS survives a fork.
    pipes, clients = [], []
    try:
        for _ in feeds:
            ours, theirs = context.Pipe()
            with theirs:
                client = context.Process(target=_serve, args=[theirs], daemon=True)
                client.start()
            pipes.append(ours)
            clients.append(client)
        # Sent afterwards, since large arguments would make each start wait for the last.
        for pipe, feed in zip(pipes, feeds, strict=True):
            pipe.send((jobs, feed))
        crowd = Crowd[Key](pipes)
        crowd.replies()
        yield crowd
    finally:
        for pipe in pipes:
            pipe.close()
        for client in clients:
            client.join(_EXIT_SECONDS)
            client.kill()


def _serve(pipe: Connection) -> None:
    jobs, feed = pipe.recv()
    with ExitStack() as stack:
        connections = {key: stack.enter_context(job.connect()) for key, job in jobs.items()}
        batches = {key: feed.batches() for key in jobs}
        stack.enter_context(heap_frozen())
        pipe.send("ready")
        # The benchmark closes the pipe when it is done.
        with suppress(EOFError):
            while True:
                key, start, seconds = pipe.recv()
                pipe.send(_repeat(jobs[key], connections[key], batches[key], start, seconds))


def _repeat(job: Job, connection: object, batches: Batches, start: float, seconds: float) -> Turn:
    items = 0
    answers: dict[int, Answer] = {}
    time.sleep(max(start - time.perf_counter(), 0))
    while True:
        numbers, batch = next(batches)
        if found := job.send(connection, batch):
            answers.update(zip(numbers, found, strict=True))
        items += len(batch)
        if (elapsed := time.perf_counter() - start) >= seconds:
            break
    # Pickling the answers would take a core from the clients that are still waiting for theirs.
    time.sleep(_NOTICE_SECONDS)
    return Turn(items, elapsed, answers)
