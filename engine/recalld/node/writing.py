"""Writing memories: validate, embed, then commit."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from recalld.claims import rules
from recalld.index import merging
from recalld.model.change import Change
from recalld.model.clock import Clock, Deadline
from recalld.model.errors import ConflictError
from recalld.model.memory import complete, dimension_of
from recalld.node.intake import STEP, in_steps, rehearse, take_in
from recalld.node.node import Node
from recalld.node.space import Space
from recalld.node.spool import Spool
from recalld.node.team import Resolve, Team
from recalld.storage.ledger import Ledger, MissingVersionError
from recalld.v1.recalld_pb2 import LoadRequest, Memory
from recalld.v1.storage_pb2 import TeamState

# Steps that are indexed together. That holds the GIL for a time that grows with their number, but
# large batches are cheaper, so they shrink only while someone is recalling.
_ALONE, _IN_COMPANY = merging.FOLDED_ROWS // STEP, 3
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
            return team.index.view.ledger.memories([serial])[0]
        except MissingVersionError:
            raise ConflictError("this write was applied earlier, and since forgotten.") from None

    def load(self, requests: Iterable[LoadRequest], deadline: Deadline) -> int:
        """Take in the whole stream before writing any of it, so that a bad row changes nothing."""
        requests = iter(requests)
        if (first := next(requests, None)) is None:
            return 0
        team = self._node.team(first.team)
        with Spool(self._node.folder.path) as spool:
            intake = take_in(chain([first], requests), spool, team, self._space, deadline)
            if intake.may_clash and team.result_of(_step_id(first.request_id, 0)) is None:
                rehearse(team.index.view.ledger, spool)
            deadline.check()  # The last time: a load that has begun to write goes on to its end.
            try:
                with team.loading():
                    self._write_all(team, spool, intake.embedded, first.request_id)
            finally:
                team.finish()
                self._node.merger.attend_to(team)
        return intake.rows

    def _write_all(self, team: Team, spool: Spool, embedded: bool, request_id: str) -> None:
        steps, uid = enumerate(in_steps(spool)), team.index.view.state.uid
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
                        raise ConflictError(f"{error} It stopped at row {step * STEP}.") from None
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
