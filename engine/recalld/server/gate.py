"""What every gRPC call passes first, so that no client can keep the server's threads from others.

The service decides what a key may do. This only turns a stranger away before its request is read.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import grpc

from recalld.access.keys import Caller
from recalld.model import wire
from recalld.model.errors import UnauthenticatedError
from recalld.server.idlers import Idlers
from recalld.service import Service

STALLED, STALLED_PROBES = 96, 16
_PATIENCE, _PROBE_PATIENCE = 30.0, 5.0  # Seconds, for each message.
_PROBE = "/grpc.health.v1.Health/Check"  # It needs no key: load balancers have none.


def caller_of(metadata: Iterable[tuple[str, Any]], peer: str) -> Caller:
    return Caller.showing(dict(metadata).get(wire.AUTHORIZATION, ""), peer)


class Gate(grpc.ServerInterceptor):
    def __init__(self, service: Service) -> None:
        self.turn_away_stranger = service.turn_away_stranger
        self._stalled = Idlers(STALLED, _PATIENCE)
        self._stalled_probes = Idlers(STALLED_PROBES, _PROBE_PATIENCE)
        self._watched: dict[str, Any] = {}

    def intercept_service(self, continuation: Callable[[Any], Any], details: Any) -> Any:
        path = details.method
        if path != _PROBE:
            try:
                caller = caller_of(details.invocation_metadata, "")
                self.turn_away_stranger(caller, path.rpartition("/")[2])
            except UnauthenticatedError as error:
                return _refusing(str(error))
        if path not in self._watched and (handler := continuation(details)):
            idlers = self._stalled_probes if path == _PROBE else self._stalled
            self._watched[path] = _watched(handler, idlers)
        return self._watched.get(path)

    def end_overdue(self) -> None:
        self._stalled.end_overdue()
        self._stalled_probes.end_overdue()


def _refusing(message: str) -> Any:
    def refuse(_: Any, context: grpc.ServicerContext) -> None:
        context.abort(grpc.StatusCode.UNAUTHENTICATED, message)

    return grpc.stream_unary_rpc_method_handler(refuse)


def _watched(handler: Any, idlers: Idlers) -> Any:
    """gRPC would wait for a unary request for ever. On the wire, it is a stream of one."""
    run = handler.unary_unary or handler.unary_stream or handler.stream_unary
    run = run or handler.stream_stream

    def handle(raws: Iterator[Any], context: grpc.ServicerContext, *more: Any) -> Any:
        requests = idlers.receive(raws, context)
        if handler.request_streaming:
            return run(requests, context, *more)
        if (request := next(requests, None)) is None:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the call had no request.")
        return run(request, context, *more)

    vars(handle)["experimental_non_blocking"] = hasattr(run, "experimental_non_blocking")
    coding = handler.request_deserializer, handler.response_serializer
    if handler.response_streaming:
        return grpc.stream_stream_rpc_method_handler(handle, *coding)
    return grpc.stream_unary_rpc_method_handler(handle, *coding)
