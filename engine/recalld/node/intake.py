"""Taking in a bulk load: all that can be checked before any of it is written."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

from recalld.claims import switches, writing
from recalld.claims.draft import Draft
from recalld.embedding import Embedder
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.memory import dimension_of
from recalld.model.steps import in_steps
from recalld.model.validation import complete
from recalld.node.space import Space, check_dimension
from recalld.node.spool import Spool
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import LoadRequest, Memory
from recalld.v1.storage_pb2 import TeamState


class Intake(NamedTuple):
    rows: int
    embedder: Embedder | None  # If any row came without a vector.
    may_clash: bool  # Whether any row has both an id and a key.
    differing: list[int]  # The rows that were left out for a memory with another text.


def take_in(
    requests: Iterable[LoadRequest],
    spool: Spool,
    team: Team,
    space: Space,
    deadline: Deadline,
    *,
    only_new: bool,
) -> Intake:
    """Validate, embed and spool the whole stream."""
    rows, may_clash, is_whole = 0, False, False
    embedder: Embedder | None = None
    differing: list[int] = []
    state = team.index.view.state
    expected = TeamState(name=team.name, dimension=state.dimension)
    for request in requests:
        kept: list[Memory] = []
        for step in in_steps(request.memories):
            deadline.give_way()
            deadline.check()
            numbered = dict(enumerate(step, rows))
            rows += len(step)
            _naming_rows(complete, numbered)
            if only_new:  # Before embedding, so that a load that is resumed pays only for the rest.
                _naming_rows(_check_ids, numbered)
                differing += _remove_held(team.draft(), numbered)
            if not (memories := list(numbered.values())):
                continue
            for memory in memories if state.agents_off or state.tasks_off else ():
                switches.check_on(state, memory.agent, memory.task)
            used = space.embed_missing(team, memories, deadline)
            embedder = embedder or used  # The first: if the team has switched since, it is refused.
            expected.dimension = expected.dimension or dimension_of(memories[0])
            _naming_rows(partial(_check_dimensions, expected), numbered)
            may_clash = may_clash or any(memory.key and memory.id for memory in memories)
            kept += memories
        spool.add(request if len(kept) == len(request.memories) else LoadRequest(memories=kept))
        is_whole = request.last
    if not is_whole:
        raise InvalidArgumentError(
            'the load ended with no message marked "last", so nothing was written.'
        )
    return Intake(rows, embedder, may_clash, differing)


def rehearse(draft: Draft, memories: Iterable[Memory]) -> None:
    """Find any id and key that name two memories, while nothing is written yet."""
    names = (Memory(id=m.id, user=m.user, task=m.task, key=m.key) for m in memories)
    row = 0
    try:
        for step in in_steps(names):
            for _ in writing.rehearse(draft, step):
                row += 1
    except ConflictError as error:
        raise ConflictError(f"row {row}: {error}") from None


def _check_ids(memories: Sequence[Memory]) -> None:
    if not all(memory.id for memory in memories):
        raise InvalidArgumentError("a memory needs an id, by which to tell whether it is new.")


def _remove_held(draft: Draft, rows: dict[int, Memory]) -> list[int]:
    """Take out the rows that the team has. Return those of them that it has with another text."""
    for row in list(compress(rows, writing.erased(draft, list(rows.values())))):
        del rows[row]  # Before it is embedded, which could send it to an endpoint.
    heads = zip(rows, writing.incumbents(draft, list(rows.values())), strict=True)
    serials = {row: head.serial for row, head in heads if head}
    texts = {serial: held.text for serial, held in draft.memories(serials.values()).items()}
    return [row for row, serial in serials.items() if rows.pop(row).text != texts.get(serial)]


def _check_dimensions(state: TeamState, memories: Sequence[Memory]) -> None:
    for dimension in set(map(dimension_of, memories)):
        check_dimension(state, dimension)


def _naming_rows(check: Callable[[Sequence[Memory]], None], rows: dict[int, Memory]) -> None:
    """Check them together, which is faster, and one by one only to say which is at fault."""
    try:
        check(list(rows.values()))
    except InvalidArgumentError:
        for row, memory in rows.items():
            try:
                check([memory])
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"row {row}: {error}") from None
        raise
