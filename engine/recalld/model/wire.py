"""What both ends of a gRPC connection share: the calls, and the status code of each error."""

from typing import NamedTuple

from google.protobuf.message import Message
from grpc import StatusCode

from recalld.model import errors
from recalld.v1 import recalld_pb2

DEFAULT_ADDRESS = "127.0.0.1:7411"
# Trailing metadata on the service's own errors, which a client need not retry at once.
ANSWERED = ("recalld-answered", "1")
AUTHORIZATION = "authorization"
AS_OWNER = "owner"  # In place of a key. Only the private socket, in the store's folder, takes it.
SERVICE = recalld_pb2.DESCRIPTOR.services_by_name["Recalld"]


class Method(NamedTuple):
    path: str
    request: type[Message]
    response: type[Message]
    is_unary: bool


METHODS = {
    method.name: Method(
        f"/{SERVICE.full_name}/{method.name}",
        getattr(recalld_pb2, method.input_type.name),
        getattr(recalld_pb2, method.output_type.name),
        not method.client_streaming,
    )
    for method in SERVICE.methods
}

_STATUS_OF: dict[type[errors.RecalldError], StatusCode] = {
    errors.InvalidArgumentError: StatusCode.INVALID_ARGUMENT,
    errors.ConflictError: StatusCode.FAILED_PRECONDITION,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.DeadlineExceededError: StatusCode.DEADLINE_EXCEEDED,
    errors.CorruptionError: StatusCode.DATA_LOSS,
    errors.OverloadedError: StatusCode.RESOURCE_EXHAUSTED,
    errors.MovedError: StatusCode.ABORTED,
    errors.AccessDeniedError: StatusCode.PERMISSION_DENIED,
    errors.UnauthenticatedError: StatusCode.UNAUTHENTICATED,
}
_ERROR_OF = {status.value[0]: error for error, status in _STATUS_OF.items()} | {
    StatusCode.CANCELLED.value[0]: errors.UnavailableError,  # By a server that is stopping.
}


def status_of(error: Exception) -> StatusCode:
    kinds = (kind for kind in type(error).__mro__ if kind in _STATUS_OF)
    return next(map(_STATUS_OF.__getitem__, kinds), StatusCode.INTERNAL)


def error_of(code: int, message: str) -> errors.RecalldError:
    return _ERROR_OF.get(code, errors.RecalldError)(message)
