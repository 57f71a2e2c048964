"""A bulk load: take in the whole stream, then write it in steps."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice

from recalld.claims import writing
from recalld.claims.draft import Draft
from recalld.embedding import Embedder
from recalld.index import merging
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError
from recalld.model.memory import dimension_of
from recalld.model.steps import STEP, in_steps
from recalld.node import merger
from recalld.node.intake import rehearse, take_in
from recalld.node.node import Node
from recalld.node.spool import Spool
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import LoadRequest, LoadResponse, Memory

# Steps that are indexed together. That holds the GIL for a time that grows with their number, but
# large batches are cheaper, so they shrink only while someone is recalling.
_ALONE, _IN_COMPANY = merging.FOLDED_ROWS // STEP, 3
_BACKLOG = merging.LOADING.tail_rows


def load(node: Node, requests: Iterable[LoadRequest], deadline: Deadline) -> LoadResponse:
    """Nothing is written before the last row is checked, so that a bad one changes nothing."""
    requests = iter(requests)
    if (first := next(requests, None)) is None:
        return LoadResponse()
    team, only_new = node.team(first.team), first.only_new
    with Spool(node.folder.path) as spool:
        intake = take_in(
            chain([first], requests), spool, team, node.space, deadline, only_new=only_new
        )
        if (
            intake.may_clash
            and not only_new
            and team.result_of(_step_id(first.request_id, 0)) is None
        ):
            rehearse(team.draft(), spool)
        deadline.check()  # The last time: a load that has begun to write goes on to its end.
        try:
            with team.loading():
                added = _write_all(node, team, spool, intake.embedder, first, deadline.give_way)
        finally:
            team.finish()
            node.merger.attend_to(team)
    return LoadResponse(count=added if only_new else intake.rows, differing=intake.differing)


def _write_all(
    node: Node,
    team: Team,
    spool: Spool,
    embedder: Embedder | None,
    first: LoadRequest,
    give_way: Callable[[], None],
) -> int:
    """With `only_new`, returns how many were."""
    steps, uid, added = enumerate(in_steps(spool)), team.index.view.state.uid, 0
    # A retry of such a load leaves out what was written, so its steps are not the same ones.
    request_id = "" if first.only_new else first.request_id

    def write(memories: Sequence[Memory], draft: Draft) -> None:
        nonlocal added
        if draft.state.uid != uid:
            raise ConflictError(f'team "{team.name}" was dropped during the load.')
        node.space.admit(team.index.view, draft.state, dimension_of(memories[0]), embedder)
        if first.only_new:
            added += writing.load_new(draft, memories)
        else:
            writing.load(draft, memories)

    recalls = node.recalls
    while batch := list(islice(steps, _ALONE if recalls == node.recalls else _IN_COMPANY)):
        recalls = node.recalls
        with _collector_paused():
            for step, memories in batch:
                give_way()
                try:
                    team.stage(partial(write, memories), _step_id(request_id, step), Deadline())
                except ConflictError as error:  # A drop, a quota, or a write since the rehearsal.
                    raise ConflictError(f"{error} It stopped at row {step * STEP}.") from None
            team.finish()
        node.merger.attend_to(team)
        while merging.tail_rows(team.index.view) >= _BACKLOG and merger.step(team):
            pass  # Back-pressure: the loader waits for the index, or builds it.
    return added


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
