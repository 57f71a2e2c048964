import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from recalld.v1 import claims_pb2 as _claims_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListTeamsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTeamsResponse(_message.Message):
    __slots__ = ("teams",)
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    teams: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, teams: _Optional[_Iterable[str]] = ...) -> None: ...

class TeamRequest(_message.Message):
    __slots__ = ("team",)
    TEAM_FIELD_NUMBER: _ClassVar[int]
    team: str
    def __init__(self, team: _Optional[str] = ...) -> None: ...

class Policy(_message.Message):
    __slots__ = ("shards", "memory_budget", "language", "stale_after", "max_memories", "max_rate")
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BUDGET_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    STALE_AFTER_FIELD_NUMBER: _ClassVar[int]
    MAX_MEMORIES_FIELD_NUMBER: _ClassVar[int]
    MAX_RATE_FIELD_NUMBER: _ClassVar[int]
    shards: int
    memory_budget: int
    language: str
    stale_after: _duration_pb2.Duration
    max_memories: int
    max_rate: int
    def __init__(self, shards: _Optional[int] = ..., memory_budget: _Optional[int] = ..., language: _Optional[str] = ..., stale_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., max_memories: _Optional[int] = ..., max_rate: _Optional[int] = ...) -> None: ...

class SetPolicyRequest(_message.Message):
    __slots__ = ("team", "policy")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    team: str
    policy: Policy
    def __init__(self, team: _Optional[str] = ..., policy: _Optional[_Union[Policy, _Mapping]] = ...) -> None: ...

class SwitchRequest(_message.Message):
    __slots__ = ("team", "agent", "task", "on")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    ON_FIELD_NUMBER: _ClassVar[int]
    team: str
    agent: str
    task: str
    on: bool
    def __init__(self, team: _Optional[str] = ..., agent: _Optional[str] = ..., task: _Optional[str] = ..., on: _Optional[bool] = ...) -> None: ...

class TeamStats(_message.Message):
    __slots__ = ("team", "memories", "vectors", "dimension", "model", "shards", "memory_budget", "segments", "code_bytes", "index_bytes", "sequence", "language", "stale_after", "weights", "agents_off", "tasks_off", "caches", "reshard_progress", "tiers", "max_memories", "max_rate")
    class TiersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    TEAM_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BUDGET_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    CODE_BYTES_FIELD_NUMBER: _ClassVar[int]
    INDEX_BYTES_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    STALE_AFTER_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_OFF_FIELD_NUMBER: _ClassVar[int]
    TASKS_OFF_FIELD_NUMBER: _ClassVar[int]
    CACHES_FIELD_NUMBER: _ClassVar[int]
    RESHARD_PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TIERS_FIELD_NUMBER: _ClassVar[int]
    MAX_MEMORIES_FIELD_NUMBER: _ClassVar[int]
    MAX_RATE_FIELD_NUMBER: _ClassVar[int]
    team: str
    memories: int
    vectors: int
    dimension: int
    model: str
    shards: int
    memory_budget: int
    segments: int
    code_bytes: int
    index_bytes: int
    sequence: int
    language: str
    stale_after: _duration_pb2.Duration
    weights: _claims_pb2.Weights
    agents_off: _containers.RepeatedScalarFieldContainer[str]
    tasks_off: _containers.RepeatedScalarFieldContainer[str]
    caches: _containers.RepeatedCompositeFieldContainer[CacheStats]
    reshard_progress: float
    tiers: _containers.ScalarMap[str, int]
    max_memories: int
    max_rate: int
    def __init__(self, team: _Optional[str] = ..., memories: _Optional[int] = ..., vectors: _Optional[int] = ..., dimension: _Optional[int] = ..., model: _Optional[str] = ..., shards: _Optional[int] = ..., memory_budget: _Optional[int] = ..., segments: _Optional[int] = ..., code_bytes: _Optional[int] = ..., index_bytes: _Optional[int] = ..., sequence: _Optional[int] = ..., language: _Optional[str] = ..., stale_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., weights: _Optional[_Union[_claims_pb2.Weights, _Mapping]] = ..., agents_off: _Optional[_Iterable[str]] = ..., tasks_off: _Optional[_Iterable[str]] = ..., caches: _Optional[_Iterable[_Union[CacheStats, _Mapping]]] = ..., reshard_progress: _Optional[float] = ..., tiers: _Optional[_Mapping[str, int]] = ..., max_memories: _Optional[int] = ..., max_rate: _Optional[int] = ...) -> None: ...

class CacheStats(_message.Message):
    __slots__ = ("name", "hits", "misses", "bytes", "budget")
    NAME_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    MISSES_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    name: str
    hits: int
    misses: int
    bytes: int
    budget: int
    def __init__(self, name: _Optional[str] = ..., hits: _Optional[int] = ..., misses: _Optional[int] = ..., bytes: _Optional[int] = ..., budget: _Optional[int] = ...) -> None: ...

class PrewarmRequest(_message.Message):
    __slots__ = ("team", "agent", "user", "task")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    team: str
    agent: str
    user: str
    task: str
    def __init__(self, team: _Optional[str] = ..., agent: _Optional[str] = ..., user: _Optional[str] = ..., task: _Optional[str] = ...) -> None: ...

class PrewarmResponse(_message.Message):
    __slots__ = ("memories",)
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    memories: int
    def __init__(self, memories: _Optional[int] = ...) -> None: ...

class DropTeamResponse(_message.Message):
    __slots__ = ("existed",)
    EXISTED_FIELD_NUMBER: _ClassVar[int]
    existed: bool
    def __init__(self, existed: _Optional[bool] = ...) -> None: ...

class HealthRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Health(_message.Message):
    __slots__ = ("problems", "clock_jumps")
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_JUMPS_FIELD_NUMBER: _ClassVar[int]
    problems: _containers.RepeatedScalarFieldContainer[str]
    clock_jumps: _containers.RepeatedCompositeFieldContainer[ClockJump]
    def __init__(self, problems: _Optional[_Iterable[str]] = ..., clock_jumps: _Optional[_Iterable[_Union[ClockJump, _Mapping]]] = ...) -> None: ...

class ClockJump(_message.Message):
    __slots__ = ("at", "by")
    AT_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    by: _duration_pb2.Duration
    def __init__(self, at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., by: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
