"""Writing memories: validate, embed, then commit."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

from recalld.claims import rules
from recalld.index import merging
from recalld.model.change import Change
from recalld.model.clock import Clock, Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError, UnavailableError
from recalld.model.memory import complete, dimension_of
from recalld.node.node import Node
from recalld.node.space import Space, check_dimension
from recalld.node.team import Team
from recalld.storage.ledger import Ledger, MissingVersionError
from recalld.v1.recalld_pb2 import LoadRequest, Memory
from recalld.v1.storage_pb2 import TeamState

_STEP = 512  # Memories in one change of a load. Larger ones would hold the GIL from readers.
_SPOOL_IN_MEMORY = 16 << 20
_BACKLOG = 2 * merging.LOADING.tail_rows


class Writer:
    def __init__(self, node: Node, space: Space, clock: Clock) -> None:
        self._node, self._space, self._clock = node, space, clock

    def remember(self, name: str, memory: Memory, request_id: str, deadline: Deadline) -> Memory:
        complete(memory)
        team = self._node.team(name)
        embedded = self._space.embed_missing(team, [memory])
        serial, is_new = self._commit(team, [memory], embedded, request_id, deadline)
        if is_new:
            return memory
        try:
            return Memory.FromString(team.index.view.ledger.records([serial])[0])
        except MissingVersionError:
            raise ConflictError("this write was applied earlier, and since forgotten.") from None

    def load(self, requests: Iterable[LoadRequest], deadline: Deadline) -> int:
        """Take in the whole stream before writing any of it, so that a bad row changes nothing."""
        requests = iter(requests)
        if (first := next(requests, None)) is None:
            return 0
        team = self._node.team(first.team)
        with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY, dir=self._node.folder.path) as spool:
            try:
                count, embedded = self._spool(team, chain([first], requests), spool, deadline)
            except OSError as error:
                raise UnavailableError(f"there is no room to take in the load: {error}") from error
            if first.total not in (0, count):
                raise InvalidArgumentError(
                    f"the load announced {first.total} rows, but had {count}."
                )
            with team.loading():
                for step, memories in enumerate(_unspool(spool)):
                    request_id = first.request_id and f"{first.request_id}/{step}"
                    try:
                        self._commit(team, memories, embedded, request_id, deadline)
                    except ConflictError as error:
                        raise ConflictError(
                            f"{error} Rows before {step * _STEP} were written."
                        ) from None
                    while merging.tail_rows(team.index.view) > _BACKLOG and team.merge():
                        pass  # Back-pressure: the loader waits for the index, or builds it.
        self._node.merger.attend_to(team)
        return count

    def _spool(
        self, team: Team, requests: Iterable[LoadRequest], spool: IO[bytes], deadline: Deadline
    ) -> tuple[int, bool]:
        count, embedded = 0, False
        expected = TeamState(name=team.name, dimension=team.index.view.state.dimension)
        for memories in _steps(memory for request in requests for memory in request.memories):
            deadline.check()
            row = count
            try:
                for row, memory in enumerate(memories, count):  # noqa: B007
                    complete(memory)
                embedded |= self._space.embed_missing(team, memories)
                expected.dimension = expected.dimension or dimension_of(memories[0])
                for row, memory in enumerate(memories, count):  # noqa: B007
                    check_dimension(expected, dimension_of(memory))
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"row {row}: {error}") from None
            step = LoadRequest(memories=memories).SerializeToString()
            spool.write(len(step).to_bytes(8) + step)
            count += len(memories)
        return count, embedded

    def _commit(
        self,
        team: Team,
        memories: Sequence[Memory],
        embedded: bool,
        request_id: str,
        deadline: Deadline,
    ) -> tuple[int, bool]:
        dimension = dimension_of(memories[0])

        def resolve(ledger: Ledger, state: TeamState) -> Change:
            change = rules.write(ledger, state, memories, self._clock())
            self._space.admit(team.index.view, change.state, dimension, embedded)
            return change

        outcome = team.commit(resolve, request_id, deadline)
        self._node.merger.attend_to(team)
        return outcome


def _steps(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    step = []
    for memory in memories:
        step.append(memory)
        if len(step) == _STEP:
            yield step
            step = []
    if step:
        yield step


def _unspool(spool: IO[bytes]) -> Iterator[list[Memory]]:
    spool.seek(0)
    while size := int.from_bytes(spool.read(8)):
        yield list(LoadRequest.FromString(spool.read(size)).memories)
