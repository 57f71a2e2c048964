"""Calls that move whole memories out of a team, into one, or between two."""

import struct
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from recalld.claims import lineage, sessions
from recalld.claims.draft import Draft
from recalld.index import programs
from recalld.index.filters import filter_program
from recalld.index.view import View
from recalld.model import limits
from recalld.model.change import Result, fingerprint
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.memory import dimension_of
from recalld.model.validation import check_time
from recalld.node.node import Node
from recalld.node.purging import purge
from recalld.node.space import check_dimension
from recalld.node.team import Team
from recalld.service.teams import check_policy
from recalld.storage import tables
from recalld.v1 import recalld_pb2 as pb
from recalld.v1.storage_pb2 import TeamState

_MEMORIES = 256  # In one page or change. More would hold the GIL, or a team's lock, too long.
_ENTRIES = 4096
_GUARD_BYTES = 32
_CARRIED = ("shards", "memory_budget", "language", "stale_after")

# The space and the last serial when an export began. A memory that is made later is left out, since
# it may have the id or the key of one that was exported and then forgotten.
_OUTSET = struct.Struct(">16sQ")

_splitting = threading.Lock()  # A split holds two teams' locks, so two could wait for each other.


def export(node: Node, request: pb.ExportRequest, deadline: Deadline) -> pb.TeamPage:
    """`after` is an `_OUTSET`, the table that comes next, and where in that to start."""
    team = node.existing(request.team)
    state = team.index.view.state
    after = request.after or _OUTSET.pack(_space_mark(state), state.last_serial) + tables.HEADS
    outset, place = after[: _OUTSET.size], after[_OUTSET.size :]
    table, start = place[:1], place[1:]
    if table not in (tables.HEADS, tables.SESSIONS, tables.GUARDS) or (
        table == tables.HEADS and len(start) > 7
    ):
        raise InvalidArgumentError("after is not the next of a page.")
    mark, newest = _OUTSET.unpack(outset)

    def reader(view: View) -> pb.TeamPage:
        if _space_mark(view.state) != mark:
            raise ConflictError(
                f'team "{team.name}" was dropped, or switched models, during the export. '
                "Export it again."
            )
        if table == tables.HEADS:
            page, last = _page(view, programs.EVERYTHING, int.from_bytes(start), newest)
            page.next = outset + (table + last.to_bytes(7) if page.memories else tables.SESSIONS)
            return page
        page, rows = _empty_page(view.state), list(islice(view.ledger.scan(table, start), _ENTRIES))
        if table == tables.SESSIONS:
            page.sessions.extend(sessions.with_sequence(*row) for row in rows)
        else:
            page.guards.extend(key for key, _ in rows)
        if len(rows) == _ENTRIES:
            page.next = outset + table + rows[-1][0] + b"\0"
        elif table == tables.SESSIONS:
            page.next = outset + tables.GUARDS
        return page

    return team.read(reader)


def import_page(node: Node, request: pb.ImportRequest, deadline: Deadline) -> pb.ImportResponse:
    _check(request.page)
    return pb.ImportResponse(memories=_take_in(node.team(request.team), request.page, deadline))


def split(node: Node, request: pb.SplitRequest, deadline: Deadline) -> pb.SplitResponse:
    """Each step is stored in the new team before it leaves the old, so it is safe to run again."""
    if (program := filter_program(request.where)) == programs.EVERYTHING:
        raise InvalidArgumentError("split needs a filter that is not empty.")
    if request.into == request.team:
        raise InvalidArgumentError("split needs another team to move the memories into.")
    limits.check_team(request.into)
    source, moved = node.find(request.team), pb.SplitResponse()
    if source is None or not source.index.view.count(program):
        return moved
    target, last = node.team(request.into), 0

    def move_some(draft: Draft) -> Result:
        view = source.index.view
        page, last_ordinal = _page(view, program, last, view.state.last_serial)
        memories = [
            draft.own(each.records[0].user, each.records[0].id).memory for each in page.memories
        ]
        names = Counter((memory.user, memory.session) for memory in memories if memory.session)
        page.sessions.extend(filter(None, (sessions.find(view.ledger, *name) for name in names)))
        _take_in(target, page, deadline, view.state)
        for memory in memories:
            draft.remove(memory)
        emptied = sum(
            sessions.remove_if_emptied(draft, view, *name, n) for name, n in names.items()
        )
        draft.state.unpurged = draft.state.sequence  # An erasure there cannot reach bytes here.
        node.erasures.note_removals(draft.change, moved_to=target.index.view.state.uid)
        return len(memories), emptied, last_ordinal

    with _splitting, source.loading(), target.loading():
        _copy_guards(source, target, deadline)
        count = 1
        while count:
            count, emptied, last = source.commit(move_some, "", deadline, reads_index=True)
            moved.memories, moved.sessions = moved.memories + count, moved.sessions + emptied
    purge(source)
    node.merger.attend_to(target)
    return moved


def _space_mark(state: TeamState) -> bytes:
    return fingerprint(state.uid.hex(), state.model)


def _page(view: View, program: programs.Program, after: int, until: int) -> tuple[pb.TeamPage, int]:
    """The next memories between two ordinals, and the ordinal of the last."""
    page, room = _empty_page(view.state), limits.PAGE_BYTES
    serials = view.serials(program, after, _MEMORIES).tolist()
    for ordinal, whole in lineage.lineages_of(view, serials):
        room -= whole.ByteSize()
        if ordinal > until or (page.memories and room < 0):
            break
        page.memories.append(whole)
        after = ordinal
    return page, after


def _empty_page(state: TeamState) -> pb.TeamPage:
    settings = pb.TeamSettings(
        dimension=state.dimension,
        model=state.model,
        policy=_carried(state.policy),
        weights=state.weights if state.HasField("weights") else None,
        agents_off=state.agents_off,
        tasks_off=state.tasks_off,
        sequence=state.sequence,
    )
    return pb.TeamPage(settings=settings)


def _carried(policy: pb.Policy) -> pb.Policy:
    return pb.Policy(**{f.name: value for f, value in policy.ListFields() if f.name in _CARRIED})


def _copy_guards(source: Team, target: Team, deadline: Deadline) -> None:
    """An agent that moves must not repeat a side effect."""
    view, start = source.index.view, b""
    while guards := [key for key, _ in islice(view.ledger.scan(tables.GUARDS, start), _ENTRIES)]:
        (page := _empty_page(view.state)).guards.extend(guards)
        _take_in(target, page, deadline, view.state)
        start = guards[-1] + b"\0"


def _check(page: pb.TeamPage) -> None:
    settings = page.settings
    check_policy(settings.policy)
    limits.check_range("the dimension", settings.dimension, 0, limits.DIMENSION)
    limits.check_range("a sequence", max(_sequences(page)), 0, 1 << 60)
    _check_names([settings.model, *settings.agents_off, *settings.tasks_off])
    for _, weight in settings.weights.ListFields():
        limits.check_range("a weight", weight, 0, 1000)
    lineage.check(page.memories)
    for each in page.memories:
        for memory in each.records:
            if memory.vector and dimension_of(memory) != settings.dimension:
                raise InvalidArgumentError(
                    f'the memory "{memory.id}" has {dimension_of(memory)} dimensions, and its team '
                    f"{settings.dimension}."
                )
    for session in page.sessions:
        limits.check_name("a session's id", session.id)
        _check_names(
            [session.user, session.agent, session.task, session.outcome, session.summary_id]
        )
        for name in ("opened_at", "active_at", "closed_at"):
            check_time(name, getattr(session, name))
    if any(len(guard) != _GUARD_BYTES for guard in page.guards):
        raise InvalidArgumentError(f"a guard must have {_GUARD_BYTES} bytes.")


def _sequences(page: pb.TeamPage) -> Iterator[int]:
    """A file has the settings of its first page, and the team may have gone on since."""
    yield page.settings.sequence
    yield from (session.sequence for session in page.sessions)
    for each in page.memories:
        yield from (record.sequence for record in each.records)
        yield from (ruling.sequence for ruling in each.rulings)


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        limits.check_length("a name", name, limits.NAME_LENGTH)


def _take_in(
    team: Team, page: pb.TeamPage, deadline: Deadline, like: TeamState | None = None
) -> int:
    if not team.index.view.state.dimension:
        team.commit(partial(_take_settings, page.settings, like), "", deadline)
        team.follow_language()

    clock, ordinals = 0, list[int]()

    def rule(draft: Draft) -> Result:
        nonlocal clock
        state, settings, clock = draft.state, page.settings, draft.clock
        if page.memories:
            check_dimension(state, settings.dimension)
            if state.model != settings.model:
                ours, theirs = (
                    f'"{m}"' if m else "a caller" for m in (state.model, settings.model)
                )
                raise ConflictError(
                    f'team "{team.name}" has vectors from {ours}, and these are from {theirs}.'
                )
        state.sequence = max(state.sequence, *_sequences(page))  # Order goes by it.
        for session in page.sessions:
            sessions.adopt(draft, session)
        for guard in page.guards:
            draft.put(tables.GUARDS + guard, b"")
        draft.read_ahead(tables.head_key(m.records[0].user, m.records[0].id) for m in page.memories)
        ordinals.extend(m.records[0].ordinal for m in page.memories if lineage.adopt(draft, m))
        return (len(ordinals),)

    (count,) = team.commit(rule, "", deadline)
    # Their use so far stays behind, and a lifecycle must not take that for none.
    team.usage.note(ordinals, clock, counts=False)
    return count


def _take_settings(settings: pb.TeamSettings, like: TeamState | None, draft: Draft) -> None:
    """A team with no memories takes those that it has not been given."""
    state = draft.state
    if state.dimension:
        return
    state.dimension, state.model = settings.dimension, settings.model
    if like and like.HasField("chosen"):  # Never from a file: it names an address to call.
        state.chosen.CopyFrom(like.chosen)
    (policy := _carried(settings.policy)).MergeFrom(state.policy)
    state.policy.CopyFrom(policy)
    if settings.HasField("weights") and not state.HasField("weights"):
        state.weights.CopyFrom(settings.weights)
    state.agents_off[:] = sorted({*state.agents_off, *settings.agents_off})
    state.tasks_off[:] = sorted({*state.tasks_off, *settings.tasks_off})
