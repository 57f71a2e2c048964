"""The pages that show memories, sessions and conflicts."""

from typing import Any

from starlette.responses import Response

from recalld.model import limits
from recalld.model.documents import parse_object
from recalld.model.errors import InvalidArgumentError
from recalld.web.inspector.visit import Visit

_PAGE = 50


def memories(visit: Visit) -> Response:
    try:
        scope = _scope(visit)
        page = visit.ask("List", page_size=_PAGE, **scope, **visit.given("only", "after"))
    except InvalidArgumentError as error:
        return visit.show("memories", 400, error=str(error), page=None)
    count = None if visit["only"] else visit.ask("Count", **scope).count
    return visit.show("memories", page=page, count=count)


def memory(visit: Visit) -> Response:
    why = visit.ask("Why", id=visit["id"], user=visit["user"])
    if not why.grounds:
        return visit.show("refusal", 404, message="there is no such memory, or not any longer.")
    current = why.grounds[0].memory
    name = {"id": current.id, "user": current.user}
    after = visit.number("after", max(current.version - _PAGE // 2, 0))
    history = visit.ask("History", after=after, **name)
    versions = history.memories[:_PAGE]
    has_later = history.next or len(history.memories) > _PAGE
    rulings = visit.ask("ListRulings", user=current.user).rulings if current.version > 1 else []
    return visit.show(
        "memory",
        memory=current,
        why=why,
        versions=versions,
        earlier=max(after - _PAGE, 0) if after else None,
        later=versions[-1].version if has_later else None,
        rulings=[each for each in rulings if (each.id, each.user) == (current.id, current.user)],
        usage=visit.ask("GetUsage", **name),
    )


def sessions(visit: Visit) -> Response:
    found = visit.ask("ListSessions", limit=_PAGE, **visit.whose(), **visit.given("agent"))
    return visit.show("sessions", sessions=found.sessions, limit=_PAGE)


def conflicts(visit: Visit) -> Response:
    fields = visit.whose() | visit.given("after")
    return visit.show(
        "conflicts", page=visit.ask("List", only="disputed", page_size=_PAGE, **fields)
    )


def _scope(visit: Visit) -> dict[str, Any]:
    """A user who is named is shown alone, or the shared memories would drown theirs."""
    conditions = [visit.given("user", "session", "id")]
    if visit["where"]:
        conditions.append(parse_object("the filter", visit["where"], limits.FILTER_LENGTH))
    conditions = list(filter(None, conditions))
    where = {"$and": conditions} if conditions else None
    return visit.whose() | {"where": where, "tiers": [visit["tier"]] if visit["tier"] else []}
