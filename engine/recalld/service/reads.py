"""Calls that read memories by name or by filter."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from recalld.claims import history as records
from recalld.claims import provenance
from recalld.index import programs, terms
from recalld.index.filters import scope_program, strings_of
from recalld.index.view import View
from recalld.model import limits
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError
from recalld.model.steps import in_steps
from recalld.node.node import Node
from recalld.recall.notes import annotate, attach_vectors
from recalld.v1 import recalld_pb2 as pb

_READ_AHEAD = 64  # Memories read at once for a page, which may end early.
_PAGE = 1000


def get(node: Node, request: pb.GetRequest, deadline: Deadline) -> pb.GetResponse:
    limits.check_name("the id", request.id)
    scope, clock = scope_program(pb.Scope(user=request.user)), node.clock()
    program = programs.unexpired(programs.all_of([programs.named("id", request.id), scope]), clock)

    def reader(view: View) -> pb.GetResponse:
        memories = _memories(view, view.serials(program).tolist(), True, clock)
        return pb.GetResponse(memory=max(memories, key=attrgetter("user"), default=None))

    team = node.find(request.team)
    if team is None:
        return pb.GetResponse()
    if (response := team.read(reader)).HasField("memory"):
        team.usage.note([response.memory.ordinal], clock)
    return response


def list_memories(node: Node, request: pb.ListRequest, deadline: Deadline) -> pb.ListResponse:
    clock = node.clock()
    program = programs.all_of([scope_program(request.scope), _only(request.only, clock)])
    size = request.page_size if request.HasField("page_size") else _PAGE
    limits.check_range("page_size", size, 1, limits.PAGE)
    limits.check_range("after", request.after, 0, 1 << 60)
    limits.check_length("distinct", request.distinct, limits.NAME_LENGTH)
    strings, start = strings_of(request.distinct) if request.distinct else None, request.after

    def reader(view: View) -> pb.ListResponse:
        view, live = view.for_reading(program), programs.unexpired(program, clock)
        if strings:
            serials = view.serial_of_each(strings, live, start + size + 1)[start:]
        else:
            serials = view.serials(live, start, size + 1).tolist()
        page, has_more = page_of(_memories(view, serials, request.with_vectors, clock), size)
        after = (start + len(page) if strings else page[-1].ordinal) if has_more else 0
        if request.only == "disputed":  # Its rivals may have expired, or been erased.
            page = [memory for memory in page if memory.notes.rivals]
        return pb.ListResponse(memories=page, next=after)

    team = node.find(request.team)
    return team.read(reader) if team else pb.ListResponse()


def count(node: Node, request: pb.CountRequest, deadline: Deadline) -> pb.CountResponse:
    program = programs.unexpired(scope_program(request.scope), node.clock())
    team = node.find(request.team)
    return pb.CountResponse(
        count=team.index.view.for_reading(program).count(program) if team else 0
    )


def history(node: Node, request: pb.HistoryRequest, deadline: Deadline) -> pb.HistoryResponse:
    if bool(request.id) == bool(request.key):
        raise InvalidArgumentError("history takes either an id or a key.")
    for name in ("id", "key", "task", "user"):
        limits.check_length(name, getattr(request, name), limits.NAME_LENGTH)
    slot = [programs.named("key", request.key), programs.named("task", request.task)]
    program = programs.named("id", request.id) if request.id else programs.all_of(slot)

    def reader(view: View) -> pb.HistoryResponse:
        if (current := records.latest(view, program, request.user)) is None:
            return pb.HistoryResponse()
        clock = node.clock()
        page, has_more = page_of(records.versions(view, current, request.after, clock), limits.PAGE)
        annotate(view, page, clock, clock)
        return pb.HistoryResponse(memories=page, next=page[-1].version if has_more else 0)

    team = node.find(request.team)
    return team.read(reader) if team else pb.HistoryResponse()


def why(node: Node, request: pb.GetRequest, deadline: Deadline) -> pb.WhyResponse:
    limits.check_name("the id", request.id)
    limits.check_length("user", request.user, limits.NAME_LENGTH)

    def reader(view: View) -> pb.WhyResponse:
        memory = records.latest(view, programs.named("id", request.id), request.user)
        clock = node.clock()
        if memory is None:
            return pb.WhyResponse()
        grounds = provenance.grounds(view, records.with_status(memory, 0, memory, clock), clock)
        some, truncated = page_of(grounds, limits.GROUNDS)
        annotate(view, [ground.memory for ground in some], clock, clock)
        return pb.WhyResponse(grounds=some, truncated=truncated)

    team = node.find(request.team)
    return team.read(reader) if team else pb.WhyResponse()


def owner(user: str, all_users: bool) -> str | None:
    """Whose records a call is about. None stands for everyone's."""
    scope_program(pb.Scope(user=user, all_users=all_users))  # For its checks.
    return None if all_users else user


def _only(kind: str, clock: int) -> programs.Program:
    kinds = {
        "disputed": programs.within(programs.just(terms.DISPUTED)),
        "due": programs.until(terms.DUE, clock),
        "undermined": programs.within(programs.just(terms.UNDERMINED)),
    }
    if kind:
        limits.check_choice("only", kind, kinds)
    return kinds.get(kind, programs.EVERYTHING)


def _memories(
    view: View, serials: list[int], with_vectors: bool, clock: int
) -> Iterator[pb.Memory]:
    for some in in_steps(serials, _READ_AHEAD):
        memories = view.ledger.memories(some)
        annotate(view, memories, clock, clock)
        if with_vectors:
            attach_vectors(view, memories, some)
        yield from memories


def page_of[Item: (pb.Memory, pb.Ground, pb.Trace)](
    items: Iterable[Item], size: int
) -> tuple[list[Item], bool]:
    """The first ones, and whether there are more."""
    page: list[Item] = []
    room = limits.PAGE_BYTES
    for item in items:
        room -= item.ByteSize()
        if page and (room < 0 or len(page) == size):
            return page, True
        page.append(item)
    return page, False
