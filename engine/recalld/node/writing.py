"""Writing memories: validate, embed, then commit."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice

from recalld.claims import rules
from recalld.index import merging
from recalld.model.change import Change
from recalld.model.clock import Clock, Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.memory import complete, dimension_of
from recalld.node.node import Node
from recalld.node.space import Space, check_dimension
from recalld.node.spool import Spool
from recalld.node.team import Resolve, Team
from recalld.storage.ledger import Ledger, MissingVersionError
from recalld.v1.recalld_pb2 import LoadRequest, Memory
from recalld.v1.storage_pb2 import TeamState

# Writing a change and indexing a batch of them each hold the GIL for a time that grows with their
# size. Large batches are cheaper, so they shrink only while someone is recalling.
_STEP = 128  # Memories in one change of a load.
_ALONE, _IN_COMPANY = merging.FOLDED_ROWS // _STEP, 3
_BACKLOG = merging.LOADING.tail_rows


class Writer:
    def __init__(self, node: Node, space: Space, clock: Clock) -> None:
        self._node, self._space, self._clock = node, space, clock

    def remember(self, name: str, memory: Memory, request_id: str, deadline: Deadline) -> Memory:
        complete([memory])
        team = self._node.team(name)
        embedded = self._space.embed_missing(team, [memory])
        serial, is_new = team.commit(self._writing(team, [memory], embedded), request_id, deadline)
        self._node.merger.attend_to(team)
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
        team, count, embedded, keyed = self._node.team(first.team), 0, False, False
        expected = TeamState(name=team.name, dimension=team.index.view.state.dimension)
        with Spool(self._node.folder.path) as spool:
            for request in chain([first], requests):
                for memories in _steps(request.memories):
                    deadline.check()
                    _naming_rows(complete, memories, count)
                    embedded |= self._space.embed_missing(team, memories)
                    expected.dimension = expected.dimension or dimension_of(memories[0])
                    _naming_rows(partial(_check_dimensions, expected), memories, count)
                    keyed = keyed or any(memory.key and memory.id for memory in memories)
                    count += len(memories)
                spool.add(request)
            if not request.last:
                raise InvalidArgumentError(
                    'the load ended with no message marked "last", so nothing was written.'
                )
            if keyed and team.result_of(_step_id(first.request_id, 0)) is None:
                _rehearse(team.index.view.ledger, spool)
            deadline.check()  # The last time: a load that has begun to write goes on to its end.
            try:
                with team.loading():
                    self._write_all(team, spool, embedded, first.request_id)
            finally:
                team.finish()
                self._node.merger.attend_to(team)
        return count

    def _write_all(self, team: Team, spool: Spool, embedded: bool, request_id: str) -> None:
        steps, uid = enumerate(_steps(spool)), team.index.view.state.uid
        recalls = self._node.recalls
        while batch := list(
            islice(steps, _ALONE if recalls == self._node.recalls else _IN_COMPANY)
        ):
            recalls = self._node.recalls
            with _collector_paused():
                for step, memories in batch:
                    resolve = self._writing(team, memories, embedded, uid)
                    try:
                        team.stage(resolve, _step_id(request_id, step), Deadline())
                    except ConflictError as error:  # With a drop, or a write since the rehearsal.
                        raise ConflictError(f"{error} It stopped at row {step * _STEP}.") from None
                team.finish()
            self._node.merger.attend_to(team)
            while merging.tail_rows(team.index.view) >= _BACKLOG and team.merge():
                pass  # Back-pressure: the loader waits for the index, or builds it.

    def _writing(
        self, team: Team, memories: Sequence[Memory], embedded: bool, uid: bytes = b""
    ) -> Resolve:
        dimension = dimension_of(memories[0])

        def resolve(ledger: Ledger, state: TeamState) -> Change:
            if uid not in (b"", state.uid):
                raise ConflictError(f'team "{team.name}" was dropped during the load.')
            change = rules.write(ledger, state, memories, self._clock())
            self._space.admit(team.index.view, change.state, dimension, embedded)
            return change

        return resolve


def _steps(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    rest = iter(memories)
    return iter(lambda: list(islice(rest, _STEP)), [])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes many objects and no cycles. Collecting among them would take a sixth of a
    load's time, in pauses that stop every reader."""
    was_enabled = gc.isenabled()
    if was_enabled:
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _step_id(request_id: str, step: int) -> str:
    return request_id and f"{request_id}/{step}"


def _rehearse(ledger: Ledger, memories: Iterable[Memory]) -> None:
    """Find any id and key that name two memories, while nothing is written yet."""
    claims = rules.Claims(ledger)
    names = (Memory(id=m.id, user=m.user, task=m.task, key=m.key) for m in memories)
    row = 0
    try:
        for step in _steps(names):
            for _ in claims.place(step, 1):
                row += 1
    except ConflictError as error:
        raise ConflictError(f"row {row}: {error}") from None


def _check_dimensions(state: TeamState, memories: Sequence[Memory]) -> None:
    for dimension in set(map(dimension_of, memories)):
        check_dimension(state, dimension)


def _naming_rows(
    check: Callable[[Sequence[Memory]], None], memories: Sequence[Memory], first_row: int
) -> None:
    """Check them together, which is faster, and one by one only to say which is at fault."""
    try:
        check(memories)
    except InvalidArgumentError:
        for row, memory in enumerate(memories, first_row):
            try:
                check([memory])
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"row {row}: {error}") from None
        raise
