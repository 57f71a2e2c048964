import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from recalld.v1 import teams_pb2 as _teams_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Status(_message.Message):
    __slots__ = ("version", "uptime", "keys", "teams", "teams_in_ram", "tiers", "caches", "calls", "calls_in_flight", "calls_waiting", "streams", "merges_due", "merges_done", "merges_failed", "erasures_pending", "problems")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    UPTIME_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    TEAMS_IN_RAM_FIELD_NUMBER: _ClassVar[int]
    TIERS_FIELD_NUMBER: _ClassVar[int]
    CACHES_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    CALLS_IN_FLIGHT_FIELD_NUMBER: _ClassVar[int]
    CALLS_WAITING_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    MERGES_DUE_FIELD_NUMBER: _ClassVar[int]
    MERGES_DONE_FIELD_NUMBER: _ClassVar[int]
    MERGES_FAILED_FIELD_NUMBER: _ClassVar[int]
    ERASURES_PENDING_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    version: str
    uptime: _duration_pb2.Duration
    keys: int
    teams: int
    teams_in_ram: int
    tiers: _containers.RepeatedCompositeFieldContainer[TierSize]
    caches: _containers.RepeatedCompositeFieldContainer[_teams_pb2.CacheStats]
    calls: _containers.RepeatedCompositeFieldContainer[CallStats]
    calls_in_flight: int
    calls_waiting: int
    streams: int
    merges_due: int
    merges_done: int
    merges_failed: int
    erasures_pending: int
    problems: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, version: _Optional[str] = ..., uptime: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., keys: _Optional[int] = ..., teams: _Optional[int] = ..., teams_in_ram: _Optional[int] = ..., tiers: _Optional[_Iterable[_Union[TierSize, _Mapping]]] = ..., caches: _Optional[_Iterable[_Union[_teams_pb2.CacheStats, _Mapping]]] = ..., calls: _Optional[_Iterable[_Union[CallStats, _Mapping]]] = ..., calls_in_flight: _Optional[int] = ..., calls_waiting: _Optional[int] = ..., streams: _Optional[int] = ..., merges_due: _Optional[int] = ..., merges_done: _Optional[int] = ..., merges_failed: _Optional[int] = ..., erasures_pending: _Optional[int] = ..., problems: _Optional[_Iterable[str]] = ...) -> None: ...

class TierSize(_message.Message):
    __slots__ = ("tier", "memories")
    TIER_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    tier: str
    memories: int
    def __init__(self, tier: _Optional[str] = ..., memories: _Optional[int] = ...) -> None: ...

class CallStats(_message.Message):
    __slots__ = ("call", "seconds", "counts", "bounds", "failures")
    CALL_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    call: str
    seconds: float
    counts: _containers.RepeatedScalarFieldContainer[int]
    bounds: _containers.RepeatedScalarFieldContainer[float]
    failures: _containers.RepeatedCompositeFieldContainer[FailureCount]
    def __init__(self, call: _Optional[str] = ..., seconds: _Optional[float] = ..., counts: _Optional[_Iterable[int]] = ..., bounds: _Optional[_Iterable[float]] = ..., failures: _Optional[_Iterable[_Union[FailureCount, _Mapping]]] = ...) -> None: ...

class FailureCount(_message.Message):
    __slots__ = ("status", "count")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    status: str
    count: int
    def __init__(self, status: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
