"""The pages about recalls: the playground, and the traces of past ones."""

from typing import Any

from starlette.responses import Response

from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.v1.recalld_pb2 import WhyNotRequest
from recalld.web.from_json import load
from recalld.web.inspector.visit import Visit


def playground(visit: Visit) -> Response:
    return visit.show("recall", answer=None)


def recall(visit: Visit) -> Response:
    try:
        asked = _recall(visit)
        answer = visit.call("Recall", explain=True, **asked)
        verdict = visit.call("WhyNot", id=visit["id"], recall=asked) if visit["id"] else None
    except (InvalidArgumentError, ConflictError) as error:
        return visit.show("recall", 400, error=str(error), answer=None)
    return visit.show("recall", answer=answer, verdict=verdict)


def traces(visit: Visit) -> Response:
    return visit.show("traces", page=visit.ask("ListTraces", after=visit["after"], **visit.whose()))


def trace(visit: Visit) -> Response:
    found = visit.ask("GetTrace", id=visit["trace"], **visit.whose())
    if not found.id:
        return visit.show("refusal", 404, message="the log does not have that trace.")
    verdict = None
    if visit["id"]:
        asked = WhyNotRequest(id=visit["id"], recall=found.request)
        if not asked.recall.HasField("as_of"):
            asked.recall.as_of.CopyFrom(found.at)
        verdict = visit.send("WhyNot", asked)
    return visit.show("trace", trace=found, verdict=verdict)


def vector_in(visit: Visit) -> Any:
    return load("the vector", visit["vector"].encode()) if visit["vector"] else None


def _recall(visit: Visit) -> dict[str, Any]:
    typed = visit.given("text", "user", "task", "where", "k", "mode", "as_of", "valid_at")
    return typed | {
        "team": visit.team,
        "vector": vector_in(visit),
        "all_users": bool(visit["all_users"]),
        "decay": {"floor": 1} if visit["no_decay"] else None,
        "diversity": {} if visit["diverse"] else None,
    }
