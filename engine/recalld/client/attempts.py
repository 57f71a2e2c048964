"""One call's way to a server: its deadline, its encoding, and when to try again."""

import time
from collections.abc import Iterator
from random import uniform
from typing import Any

import grpc

from recalld.client.credentials import channel_credentials, metadata_for
from recalld.client.exchange import read_in_the_waiting_thread
from recalld.model import limits, wire
from recalld.model.clock import Deadline
from recalld.model.errors import (
    DeadlineExceededError,
    InvalidArgumentError,
    MovedError,
    OverloadedError,
    UnavailableError,
)
from recalld.model.tls import Tls
from recalld.model.trips import UNREPEATABLE, Trip
from recalld.v1.recalld_pb2 import Answer, Call

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),  # Memories must not pass through a web proxy unasked.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),  # A new client does not inherit another's backoff.
]
# Where another node could take the call, one that hangs is given up within 3 seconds.
_IMPATIENT = [
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 1500),
    ("grpc.http2.ping_timeout_ms", 1500),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.min_reconnect_backoff_ms", 1000),  # This is how long connecting may take.
]
STREAMS = 16  # For each client. Calls beyond that many at once go as unary calls.

_PAUSES = (0.0, 0.1, 0.2, 0.4, 0.8, 1.0, 1.0, 1.0)  # Long enough for a server to restart.
_SHED_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.2, 1.6)
_UNTIMED = frozenset(
    {
        "Load",
        "Optimize",
        "Erase",
        "Reshard",
        "Split",
        "Reembed",
        "AuditRecall",
        "Doctor",
        "Compact",
        "Archive",
        "Place",
        "Follow",
    }
)  # They take as long as the data needs.
_STREAM_REST = 30.0  # Seconds without streams, once a server has had no room for one.


class Route:
    """What a client knows of its server."""

    def __init__(
        self,
        address: str,
        timeout: float | None,
        api_key: str | None,
        tls: Tls | bool,
        insecure: bool,
        *,
        is_one_of_many: bool = False,
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise InvalidArgumentError(f"timeout must be above 0 seconds, or None; not {timeout}.")
        read_in_the_waiting_thread()
        self.address = address
        self.timeout = timeout
        self.streams_resume = 0.0
        self._credentials = channel_credentials(tls)
        self.metadata = metadata_for(address, api_key, may_leave_machine=bool(tls) or insecure)
        self.closed = False
        self._options = CHANNEL_OPTIONS + (_IMPATIENT if is_one_of_many else [])

    def open_channel(self, api: Any) -> Any:
        """`api` is grpc or grpc.aio."""
        if self._credentials:
            return api.secure_channel(self.address, self._credentials, self._options)
        return api.insecure_channel(self.address, self._options)

    def check_open(self) -> None:
        if self.closed:
            raise UnavailableError("the client is closed.")


class Attempts:
    """The first attempt may use a stream. The others are unary calls, with gRPC's own deadline.

    On a trip there are no pauses: whoever chose this node decides where and when to try next.
    """

    def __init__(self, route: Route, name: str, request: Any, trip: Trip | None = None) -> None:
        route.check_open()
        self.method = wire.METHODS[name]
        self._route, self._name, self._request, self._trip = route, name, request, trip
        self._timeout = None if name in _UNTIMED else route.timeout
        self.deadline = trip.deadline if trip else Deadline.after(self._timeout)
        self._pauses = iter(() if trip or name in UNREPEATABLE else _PAUSES)
        self._sheds = 0
        self._bad_input: Exception | None = None
        self._may_stream = name not in _UNTIMED and name not in UNREPEATABLE

    def take_stream(self) -> bool:
        """Whether this attempt should go by a stream."""
        may_stream, self._may_stream = self._may_stream, False
        return may_stream and self._route.streams_resume <= time.monotonic()

    def body(self) -> Any:
        """The request, as a unary or a streaming call takes it."""
        return _encode(self._request) if self.method.is_unary else self._encode_each()

    def options(self) -> dict[str, Any]:
        return {"timeout": self.deadline.remaining(), "metadata": self._route.metadata}

    def envelope(self) -> bytes:
        call = Call(method=self._name, request=_encode(self._request), timeout=self._timeout)
        if trip := self._trip:
            call.after, call.timeout = trip.after, trip.deadline.remaining() or 0.0
        return call.SerializeToString()

    def open(self, raw: bytes) -> Any:
        """The response in a stream's answer."""
        answer = Answer.FromString(raw)
        if answer.code:
            raise wire.error_of(answer.code, answer.message)
        if self._trip and answer.HasField("whereabouts"):
            self._trip.whereabouts = answer.whereabouts
        return self.method.response.FromString(answer.response)

    def stream_failed(self, code: int | None) -> None:
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED.value[0]:
            self._route.streams_resume = time.monotonic() + _STREAM_REST
        if self.deadline.remaining() == 0.0:
            raise self._late()
        if self._trip and code == grpc.StatusCode.UNAVAILABLE.value[0]:
            raise MovedError(f"recalld at {self._route.address} cannot be reached.")

    def pause_after(self, failure: Any) -> float:
        """Seconds to wait after a gRPC error. Raises if there is to be no further attempt."""
        if self._bad_input:
            raise self._bad_input from None
        error = wire.error_of(failure.code().value[0], failure.details() or failure.code().name)
        if isinstance(error, DeadlineExceededError):
            raise self._late() from None
        if isinstance(error, OverloadedError | MovedError):
            return self.pause_when_refused(error)
        answered = wire.ANSWERED in tuple(failure.trailing_metadata() or ())
        if answered or not isinstance(error, UnavailableError):
            raise error from None
        kind = MovedError if self._trip else UnavailableError
        return self._pause_or_raise(kind(f"recalld at {self._route.address}: {error}"))

    def pause_when_refused(self, error: OverloadedError | MovedError) -> float:
        if self._trip or isinstance(error, MovedError):
            return self._pause_or_raise(error)
        # A call that was shed never began, so any may be sent again.
        if self._sheds == len(_SHED_PAUSES):
            raise error from None
        pause = _SHED_PAUSES[self._sheds] * uniform(0.5, 1.0)  # Or a crowd would return as one.
        if (remaining := self.deadline.remaining()) is not None and remaining <= pause:
            raise error from None
        self._sheds += 1
        return pause

    def _pause_or_raise(self, error: UnavailableError) -> float:
        pause, remaining = next(self._pauses, None), self.deadline.remaining()
        if pause is None or self._route.closed or (remaining is not None and remaining <= pause):
            raise error from None
        return pause * uniform(0.8, 1.0)

    def _encode_each(self) -> Iterator[bytes]:
        # gRPC would log an error raised here, and report only that the call was cancelled. A stream
        # that ends before its last message writes nothing.
        try:
            yield from map(_encode, self._request)
        except Exception as error:
            self._bad_input = error

    def _late(self) -> DeadlineExceededError:
        return DeadlineExceededError(
            f"recalld at {self._route.address} did not answer within {self._timeout} seconds."
        )


def _encode(request: Any) -> bytes:
    raw: bytes = request.SerializeToString()
    if len(raw) > limits.MESSAGE_BYTES - 1024:
        raise InvalidArgumentError(
            f"the request has {len(raw):,} bytes; the limit is {limits.MESSAGE_BYTES >> 20} MiB."
        )
    return raw


def stubs(channel: Any) -> dict[str, Any]:
    """A callable for each call, on a blocking or an async channel."""
    made = {
        name: (channel.unary_unary if method.is_unary else channel.stream_unary)(
            method.path, response_deserializer=method.response.FromString
        )
        for name, method in wire.METHODS.items()
    }
    return made | {"Exchange": channel.stream_stream(wire.METHODS["Exchange"].path)}
