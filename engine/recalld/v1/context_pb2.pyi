import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from recalld.v1 import memory_pb2 as _memory_pb2
from recalld.v1 import recall_pb2 as _recall_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ContextRequest(_message.Message):
    __slots__ = ("team", "text", "vector", "budget", "user", "task", "where", "k", "min_relevance", "now", "agent", "boot", "session")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MIN_RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    BOOT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    team: str
    text: str
    vector: bytes
    budget: int
    user: str
    task: str
    where: str
    k: int
    min_relevance: float
    now: _timestamp_pb2.Timestamp
    agent: str
    boot: bool
    session: str
    def __init__(self, team: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., budget: _Optional[int] = ..., user: _Optional[str] = ..., task: _Optional[str] = ..., where: _Optional[str] = ..., k: _Optional[int] = ..., min_relevance: _Optional[float] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., agent: _Optional[str] = ..., boot: _Optional[bool] = ..., session: _Optional[str] = ...) -> None: ...

class Omission(_message.Message):
    __slots__ = ("part", "reason", "id", "user", "count")
    PART_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    part: str
    reason: str
    id: str
    user: str
    count: int
    def __init__(self, part: _Optional[str] = ..., reason: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("part", "message")
    PART_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    part: str
    message: str
    def __init__(self, part: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Boot(_message.Message):
    __slots__ = ("gap", "handoff", "handoff_stale", "complete", "contradicted")
    GAP_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_STALE_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    CONTRADICTED_FIELD_NUMBER: _ClassVar[int]
    gap: _duration_pb2.Duration
    handoff: _memory_pb2.Memory
    handoff_stale: bool
    complete: bool
    contradicted: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, gap: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., handoff: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ..., handoff_stale: _Optional[bool] = ..., complete: _Optional[bool] = ..., contradicted: _Optional[_Iterable[str]] = ...) -> None: ...

class ContextResponse(_message.Message):
    __slots__ = ("text", "tokens", "standing", "hits", "omitted", "failures", "trace_id", "off", "boot", "fallback")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    OFF_FIELD_NUMBER: _ClassVar[int]
    BOOT_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    text: str
    tokens: int
    standing: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    hits: _containers.RepeatedCompositeFieldContainer[_recall_pb2.Hit]
    omitted: _containers.RepeatedCompositeFieldContainer[Omission]
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    trace_id: str
    off: bool
    boot: Boot
    fallback: str
    def __init__(self, text: _Optional[str] = ..., tokens: _Optional[int] = ..., standing: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., hits: _Optional[_Iterable[_Union[_recall_pb2.Hit, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[Omission, _Mapping]]] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., trace_id: _Optional[str] = ..., off: _Optional[bool] = ..., boot: _Optional[_Union[Boot, _Mapping]] = ..., fallback: _Optional[str] = ...) -> None: ...

class ContextCandidates(_message.Message):
    __slots__ = ("standing", "hits", "omitted", "failures", "budget", "now", "trace_id", "off", "boot", "fallback")
    STANDING_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    OFF_FIELD_NUMBER: _ClassVar[int]
    BOOT_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    standing: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    hits: _containers.RepeatedCompositeFieldContainer[_recall_pb2.Hit]
    omitted: _containers.RepeatedCompositeFieldContainer[Omission]
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    budget: int
    now: _timestamp_pb2.Timestamp
    trace_id: str
    off: bool
    boot: Boot
    fallback: str
    def __init__(self, standing: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., hits: _Optional[_Iterable[_Union[_recall_pb2.Hit, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[Omission, _Mapping]]] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., budget: _Optional[int] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., trace_id: _Optional[str] = ..., off: _Optional[bool] = ..., boot: _Optional[_Union[Boot, _Mapping]] = ..., fallback: _Optional[str] = ...) -> None: ...
