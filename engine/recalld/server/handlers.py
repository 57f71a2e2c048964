"""gRPC handlers for every call, derived from the service's descriptor."""

from collections.abc import Callable, Iterator
from typing import Any

import grpc
from google.protobuf.message import Message

from recalld.access.keys import Caller
from recalld.model import wire
from recalld.model.clock import Deadline
from recalld.model.errors import InvalidArgumentError
from recalld.model.parsing import parse
from recalld.model.trips import Trip
from recalld.server.failures import told_of
from recalld.server.gate import caller_of
from recalld.service import Service
from recalld.v1.recalld_pb2 import Answer


class Handlers:
    def __init__(self, service: Service) -> None:
        self._service = service

    def by_name(self) -> dict[str, grpc.RpcMethodHandler[Any, Any]]:
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            name: grpc.unary_unary_rpc_method_handler(self._handler(self._unary, name))
            for name, method in wire.METHODS.items()
            if method.is_unary
        }
        handlers["Load"] = grpc.stream_unary_rpc_method_handler(self._handler(self._load, "Load"))
        return handlers

    def call(self, caller: Caller, name: str, request: Any, deadline: Deadline) -> Message:
        return self._service.call(caller, name, request, deadline)

    def _handler(self, run: Callable[..., bytes], name: str) -> Callable[..., bytes]:
        def handle(request: Any, context: grpc.ServicerContext) -> bytes:
            try:
                return run(
                    _caller(context), name, request, Deadline.after(context.time_remaining())
                )
            except Exception as error:
                context.set_trailing_metadata((wire.ANSWERED,))
                context.abort(*told_of(error))

        return handle

    def _unary(self, caller: Caller, name: str, raw: bytes, deadline: Deadline) -> bytes:
        deadline.check()
        response = self.call(caller, name, parse(name, raw), deadline)
        return response.SerializeToString()

    def _load(self, caller: Caller, name: str, raws: Iterator[bytes], deadline: Deadline) -> bytes:
        requests = (parse(name, raw) for raw in raws)
        return self.call(caller, name, requests, deadline).SerializeToString()

    def answer(self, caller: Caller, raw: bytes) -> Answer:
        """To one message of a stream."""
        try:
            call = parse("Exchange", raw)
            method = wire.METHODS.get(name := call.method)
            if method is None or not method.is_unary:
                raise InvalidArgumentError(f'"{name[:80]}" is not a unary call.')
            deadline = Deadline.after(call.timeout or None)
            if not call.HasField("after"):
                return Answer(response=self._unary(caller, name, call.request, deadline))
            caller = Caller(caller.peer, caller.digest, trip := Trip(call.after))
            response = self._unary(caller, name, call.request, deadline)
            return Answer(response=response, whereabouts=trip.whereabouts)
        except Exception as error:
            status, message = told_of(error)
            return Answer(code=status.value[0], message=message)


def _caller(context: grpc.ServicerContext) -> Caller:
    return caller_of(context.invocation_metadata(), context.peer())
