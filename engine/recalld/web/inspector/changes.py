"""The forms that change a memory. Each names the version that its page showed."""

from typing import Any

from starlette.responses import RedirectResponse, Response

from recalld.model.errors import InvalidArgumentError
from recalld.web.inspector.recalls import vector_in
from recalld.web.inspector.rendering import link
from recalld.web.inspector.visit import Visit

_AGENT = "inspector"


def correct(visit: Visit) -> Response:
    fields = visit.given("text", "source")
    return _change(visit, "Correct", agent=_AGENT, vector=vector_in(visit), **fields)


def retract(visit: Visit) -> Response:
    return _change(visit, "Retract", reason=visit["reason"], outdated=bool(visit["outdated"]))


def verify(visit: Visit) -> Response:
    return _change(visit, "Verify", reason=visit["reason"], refuted=bool(visit["refuted"]))


def rule(visit: Visit) -> Response:
    return _change(visit, "Rule", **visit.given("winner", "reason"))


def confirm_erasure(visit: Visit) -> Response:
    return visit.show("erase")


def erase(visit: Visit) -> Response:
    """One memory or, with no id, all of a user's."""
    id, user = visit["id"], visit["user"]
    if not visit["confirmed"]:
        raise InvalidArgumentError("nothing was erased, as the erasure was not confirmed.")
    scope: dict[str, Any] = {"all_users": True} if id and visit["everywhere"] else {"user": user}
    receipt = visit.ask("Erase", where={"id": id, "user": user} if id else None, **scope)
    return visit.show("receipt", receipt=receipt)


def _change(visit: Visit, call: str, **fields: Any) -> Response:
    name = {"id": visit["id"], "user": visit["user"]}
    visit.ask(call, **name, **visit.given("if_version"), **fields)
    return RedirectResponse(link("/memory", team=visit.team, done=call, **name), 303)
