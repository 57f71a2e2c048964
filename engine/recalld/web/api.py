"""The routes for programs: each unary call of the proto as JSON, and the metrics."""

from difflib import get_close_matches
from typing import Any

import orjson
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from recalld.model import limits, wire
from recalld.model.clock import Deadline
from recalld.model.durations import parse_duration
from recalld.model.errors import InvalidArgumentError
from recalld.server.metrics import exposition
from recalld.v1.recalld_pb2 import StatusRequest
from recalld.web.door import Door, caller_of
from recalld.web.from_json import load, request_from
from recalld.web.to_json import dump

_JSON = "application/json"
_CALLS = {name.lower(): name for name, method in wire.METHODS.items() if method.is_unary}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}, 429: {"Retry-After": "1"}}


def calls_route(door: Door) -> Route:
    async def call(request: Request) -> Response:
        typed = request.path_params["call"]
        if not (name := _CALLS.get(typed.lower().replace("-", "").replace("_", ""))):
            return _no_such_call(typed[:80])
        if request.method != "POST":
            return refusal(405, "UNIMPLEMENTED", "a call is a POST, with its request as JSON.")
        door.service.turn_away_stranger(caller := caller_of(request), name)
        deadline = _deadline(request)

        def work(body: bytes) -> Response:
            asked = request_from(name, load("the request", body or b"{}"))
            deadline.check()
            answer = door.service.call(caller, name, asked, deadline)
            return Response(dump(answer), media_type=_JSON)

        return await door.answer(request, limits.MESSAGE_BYTES, work)

    return Route("/v1/{call:path}", door.guarded(call, refusal), methods=["GET", "POST"])


def metrics_route(door: Door) -> Route:
    """A scrape is a GetStatus call, and needs the same key."""

    async def scrape(request: Request) -> Response:
        door.service.turn_away_stranger(caller := caller_of(request), "GetStatus")

        def work(_: bytes) -> Response:
            status: Any = door.service.call(caller, "GetStatus", StatusRequest(), Deadline())
            return Response(exposition(status), media_type=CONTENT_TYPE_PLAIN_0_0_4)

        return await door.answer(request, 0, work)

    return Route("/metrics", door.guarded(scrape, refusal))


def refusal(code: int, status: str, message: str) -> Response:
    body = orjson.dumps({"code": status, "message": message}, option=orjson.OPT_APPEND_NEWLINE)
    return Response(body, code, _ADVICE.get(code), _JSON)


def _no_such_call(typed: str) -> Response:
    close = get_close_matches(typed.lower(), _CALLS, 1, cutoff=0.75)
    hint = f"Did you mean {_CALLS[close[0]]}?" if close else f"See {', '.join(_CALLS.values())}."
    return refusal(404, "UNIMPLEMENTED", f'"{typed}" is not a unary call. {hint}')


def _deadline(request: Request) -> Deadline:
    query = request.query_params
    if set(query) - {"timeout"}:  # To ignore `?user=ada` would make her memory a shared one.
        raise InvalidArgumentError('the URL takes only "timeout". Put fields in the JSON body.')
    return Deadline.after(parse_duration(query.get("timeout", "0")).total_seconds() or None)
