import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Memory(_message.Message):
    __slots__ = ("id", "text", "vector", "parts", "user", "task", "agent", "session", "key", "kind", "source", "confidence", "importance", "outcome", "pinned", "evidence", "entities", "tier", "metadata", "relations", "verify", "event", "observed_at", "ttl", "recorded_at", "sequence", "version", "ordinal", "notes")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    IMPORTANCE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    TIER_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ORDINAL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    vector: bytes
    parts: int
    user: str
    task: str
    agent: str
    session: str
    key: str
    kind: str
    source: str
    confidence: float
    importance: int
    outcome: str
    pinned: bool
    evidence: _containers.RepeatedScalarFieldContainer[str]
    entities: _containers.RepeatedScalarFieldContainer[str]
    tier: str
    metadata: str
    relations: _containers.RepeatedCompositeFieldContainer[Relation]
    verify: Check
    event: str
    observed_at: _timestamp_pb2.Timestamp
    ttl: _duration_pb2.Duration
    recorded_at: _timestamp_pb2.Timestamp
    sequence: int
    version: int
    ordinal: int
    notes: Notes
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., parts: _Optional[int] = ..., user: _Optional[str] = ..., task: _Optional[str] = ..., agent: _Optional[str] = ..., session: _Optional[str] = ..., key: _Optional[str] = ..., kind: _Optional[str] = ..., source: _Optional[str] = ..., confidence: _Optional[float] = ..., importance: _Optional[int] = ..., outcome: _Optional[str] = ..., pinned: _Optional[bool] = ..., evidence: _Optional[_Iterable[str]] = ..., entities: _Optional[_Iterable[str]] = ..., tier: _Optional[str] = ..., metadata: _Optional[str] = ..., relations: _Optional[_Iterable[_Union[Relation, _Mapping]]] = ..., verify: _Optional[_Union[Check, _Mapping]] = ..., event: _Optional[str] = ..., observed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., recorded_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., sequence: _Optional[int] = ..., version: _Optional[int] = ..., ordinal: _Optional[int] = ..., notes: _Optional[_Union[Notes, _Mapping]] = ...) -> None: ...

class Relation(_message.Message):
    __slots__ = ("type", "id")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    type: str
    id: str
    def __init__(self, type: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class Check(_message.Message):
    __slots__ = ("how", "every")
    HOW_FIELD_NUMBER: _ClassVar[int]
    EVERY_FIELD_NUMBER: _ClassVar[int]
    how: str
    every: _duration_pb2.Duration
    def __init__(self, how: _Optional[str] = ..., every: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("home", "at", "reason", "into")
    HOME_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    home: str
    at: _timestamp_pb2.Timestamp
    reason: str
    into: str
    def __init__(self, home: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., into: _Optional[str] = ...) -> None: ...

class Notes(_message.Message):
    __slots__ = ("status", "reason", "expires_at", "amended_at", "corroborations", "witnesses", "checked_at", "due_at", "undermined_by", "rival_serials", "moved", "duplicates", "rivals", "overdue", "stale", "in_tension_with")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    AMENDED_AT_FIELD_NUMBER: _ClassVar[int]
    CORROBORATIONS_FIELD_NUMBER: _ClassVar[int]
    WITNESSES_FIELD_NUMBER: _ClassVar[int]
    CHECKED_AT_FIELD_NUMBER: _ClassVar[int]
    DUE_AT_FIELD_NUMBER: _ClassVar[int]
    UNDERMINED_BY_FIELD_NUMBER: _ClassVar[int]
    RIVAL_SERIALS_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    RIVALS_FIELD_NUMBER: _ClassVar[int]
    OVERDUE_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    IN_TENSION_WITH_FIELD_NUMBER: _ClassVar[int]
    status: str
    reason: str
    expires_at: _timestamp_pb2.Timestamp
    amended_at: _timestamp_pb2.Timestamp
    corroborations: int
    witnesses: _containers.RepeatedScalarFieldContainer[str]
    checked_at: _timestamp_pb2.Timestamp
    due_at: _timestamp_pb2.Timestamp
    undermined_by: _containers.RepeatedScalarFieldContainer[str]
    rival_serials: _containers.RepeatedScalarFieldContainer[int]
    moved: Move
    duplicates: _containers.RepeatedScalarFieldContainer[str]
    rivals: _containers.RepeatedCompositeFieldContainer[Memory]
    overdue: bool
    stale: bool
    in_tension_with: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, status: _Optional[str] = ..., reason: _Optional[str] = ..., expires_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., amended_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., corroborations: _Optional[int] = ..., witnesses: _Optional[_Iterable[str]] = ..., checked_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., due_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., undermined_by: _Optional[_Iterable[str]] = ..., rival_serials: _Optional[_Iterable[int]] = ..., moved: _Optional[_Union[Move, _Mapping]] = ..., duplicates: _Optional[_Iterable[str]] = ..., rivals: _Optional[_Iterable[_Union[Memory, _Mapping]]] = ..., overdue: _Optional[bool] = ..., stale: _Optional[bool] = ..., in_tension_with: _Optional[_Iterable[str]] = ...) -> None: ...

class Scope(_message.Message):
    __slots__ = ("user", "all_users", "task", "where", "tiers")
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    TIERS_FIELD_NUMBER: _ClassVar[int]
    user: str
    all_users: bool
    task: str
    where: str
    tiers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, user: _Optional[str] = ..., all_users: _Optional[bool] = ..., task: _Optional[str] = ..., where: _Optional[str] = ..., tiers: _Optional[_Iterable[str]] = ...) -> None: ...
