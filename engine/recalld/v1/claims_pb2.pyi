import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from recalld.v1 import memory_pb2 as _memory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HistoryRequest(_message.Message):
    __slots__ = ("team", "id", "key", "task", "user", "after")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    key: str
    task: str
    user: str
    after: int
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., key: _Optional[str] = ..., task: _Optional[str] = ..., user: _Optional[str] = ..., after: _Optional[int] = ...) -> None: ...

class HistoryResponse(_message.Message):
    __slots__ = ("memories", "next")
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    memories: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    next: int
    def __init__(self, memories: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., next: _Optional[int] = ...) -> None: ...

class RetractRequest(_message.Message):
    __slots__ = ("team", "id", "user", "reason", "outdated", "if_version", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTDATED_FIELD_NUMBER: _ClassVar[int]
    IF_VERSION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    reason: str
    outdated: bool
    if_version: int
    request_id: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., reason: _Optional[str] = ..., outdated: _Optional[bool] = ..., if_version: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ("team", "id", "user", "reason", "refuted", "if_version", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REFUTED_FIELD_NUMBER: _ClassVar[int]
    IF_VERSION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    reason: str
    refuted: bool
    if_version: int
    request_id: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., reason: _Optional[str] = ..., refuted: _Optional[bool] = ..., if_version: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class ProlongRequest(_message.Message):
    __slots__ = ("team", "ids", "user")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    team: str
    ids: _containers.RepeatedScalarFieldContainer[str]
    user: str
    def __init__(self, team: _Optional[str] = ..., ids: _Optional[_Iterable[str]] = ..., user: _Optional[str] = ...) -> None: ...

class RuleRequest(_message.Message):
    __slots__ = ("team", "id", "user", "winner", "reason", "if_version", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IF_VERSION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    winner: int
    reason: str
    if_version: int
    request_id: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., winner: _Optional[int] = ..., reason: _Optional[str] = ..., if_version: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class AmendResponse(_message.Message):
    __slots__ = ("memory",)
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    memory: _memory_pb2.Memory
    def __init__(self, memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ...) -> None: ...

class Weights(_message.Message):
    __slots__ = ("source", "confidence", "corroboration", "recency")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    CORROBORATION_FIELD_NUMBER: _ClassVar[int]
    RECENCY_FIELD_NUMBER: _ClassVar[int]
    source: float
    confidence: float
    corroboration: float
    recency: float
    def __init__(self, source: _Optional[float] = ..., confidence: _Optional[float] = ..., corroboration: _Optional[float] = ..., recency: _Optional[float] = ...) -> None: ...

class Ruling(_message.Message):
    __slots__ = ("id", "user", "winner", "losers", "reason", "at", "leads", "sequence")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    LOSERS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    LEADS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    winner: int
    losers: _containers.RepeatedScalarFieldContainer[int]
    reason: str
    at: _timestamp_pb2.Timestamp
    leads: _containers.RepeatedCompositeFieldContainer[Weights]
    sequence: int
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., winner: _Optional[int] = ..., losers: _Optional[_Iterable[int]] = ..., reason: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., leads: _Optional[_Iterable[_Union[Weights, _Mapping]]] = ..., sequence: _Optional[int] = ...) -> None: ...

class ListRulingsRequest(_message.Message):
    __slots__ = ("team", "user", "all_users")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    team: str
    user: str
    all_users: bool
    def __init__(self, team: _Optional[str] = ..., user: _Optional[str] = ..., all_users: _Optional[bool] = ...) -> None: ...

class ListRulingsResponse(_message.Message):
    __slots__ = ("rulings",)
    RULINGS_FIELD_NUMBER: _ClassVar[int]
    rulings: _containers.RepeatedCompositeFieldContainer[Ruling]
    def __init__(self, rulings: _Optional[_Iterable[_Union[Ruling, _Mapping]]] = ...) -> None: ...

class WhyResponse(_message.Message):
    __slots__ = ("grounds", "truncated")
    GROUNDS_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    grounds: _containers.RepeatedCompositeFieldContainer[Ground]
    truncated: bool
    def __init__(self, grounds: _Optional[_Iterable[_Union[Ground, _Mapping]]] = ..., truncated: _Optional[bool] = ...) -> None: ...

class Ground(_message.Message):
    __slots__ = ("id", "memory", "depth", "supports")
    ID_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    memory: _memory_pb2.Memory
    depth: int
    supports: str
    def __init__(self, id: _Optional[str] = ..., memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ..., depth: _Optional[int] = ..., supports: _Optional[str] = ...) -> None: ...

class OnceRequest(_message.Message):
    __slots__ = ("team", "key", "user", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    key: str
    user: str
    request_id: str
    def __init__(self, team: _Optional[str] = ..., key: _Optional[str] = ..., user: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class OnceResponse(_message.Message):
    __slots__ = ("first",)
    FIRST_FIELD_NUMBER: _ClassVar[int]
    first: bool
    def __init__(self, first: _Optional[bool] = ...) -> None: ...

class EraseRequest(_message.Message):
    __slots__ = ("team", "scope", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    scope: _memory_pb2.Scope
    request_id: str
    def __init__(self, team: _Optional[str] = ..., scope: _Optional[_Union[_memory_pb2.Scope, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("memories", "derived", "versions", "sessions", "guards", "purged", "pending", "out_of_reach")
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    DERIVED_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    PURGED_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_REACH_FIELD_NUMBER: _ClassVar[int]
    memories: int
    derived: int
    versions: int
    sessions: int
    guards: int
    purged: _containers.RepeatedScalarFieldContainer[str]
    pending: _containers.RepeatedScalarFieldContainer[str]
    out_of_reach: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, memories: _Optional[int] = ..., derived: _Optional[int] = ..., versions: _Optional[int] = ..., sessions: _Optional[int] = ..., guards: _Optional[int] = ..., purged: _Optional[_Iterable[str]] = ..., pending: _Optional[_Iterable[str]] = ..., out_of_reach: _Optional[_Iterable[str]] = ...) -> None: ...
