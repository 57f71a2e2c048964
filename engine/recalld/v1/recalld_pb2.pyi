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
    __slots__ = ("id", "text", "vector", "parts", "user", "task", "agent", "session", "key", "kind", "source", "confidence", "importance", "outcome", "pinned", "evidence", "entities", "tier", "metadata", "observed_at", "ttl", "recorded_at", "sequence", "version", "ordinal")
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
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ORDINAL_FIELD_NUMBER: _ClassVar[int]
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
    observed_at: _timestamp_pb2.Timestamp
    ttl: _duration_pb2.Duration
    recorded_at: _timestamp_pb2.Timestamp
    sequence: int
    version: int
    ordinal: int
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., parts: _Optional[int] = ..., user: _Optional[str] = ..., task: _Optional[str] = ..., agent: _Optional[str] = ..., session: _Optional[str] = ..., key: _Optional[str] = ..., kind: _Optional[str] = ..., source: _Optional[str] = ..., confidence: _Optional[float] = ..., importance: _Optional[int] = ..., outcome: _Optional[str] = ..., pinned: _Optional[bool] = ..., evidence: _Optional[_Iterable[str]] = ..., entities: _Optional[_Iterable[str]] = ..., tier: _Optional[str] = ..., metadata: _Optional[str] = ..., observed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., recorded_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., sequence: _Optional[int] = ..., version: _Optional[int] = ..., ordinal: _Optional[int] = ...) -> None: ...

class Scope(_message.Message):
    __slots__ = ("user", "all_users", "task", "where")
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    user: str
    all_users: bool
    task: str
    where: str
    def __init__(self, user: _Optional[str] = ..., all_users: _Optional[bool] = ..., task: _Optional[str] = ..., where: _Optional[str] = ...) -> None: ...

class Decay(_message.Message):
    __slots__ = ("half_life", "floor")
    HALF_LIFE_FIELD_NUMBER: _ClassVar[int]
    FLOOR_FIELD_NUMBER: _ClassVar[int]
    half_life: _duration_pb2.Duration
    floor: float
    def __init__(self, half_life: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., floor: _Optional[float] = ...) -> None: ...

class Diversity(_message.Message):
    __slots__ = ("mmr", "minority", "per_session")
    MMR_FIELD_NUMBER: _ClassVar[int]
    MINORITY_FIELD_NUMBER: _ClassVar[int]
    PER_SESSION_FIELD_NUMBER: _ClassVar[int]
    mmr: float
    minority: float
    per_session: int
    def __init__(self, mmr: _Optional[float] = ..., minority: _Optional[float] = ..., per_session: _Optional[int] = ...) -> None: ...

class RememberRequest(_message.Message):
    __slots__ = ("team", "memory", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    memory: Memory
    request_id: str
    def __init__(self, team: _Optional[str] = ..., memory: _Optional[_Union[Memory, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class RememberResponse(_message.Message):
    __slots__ = ("memory",)
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    memory: Memory
    def __init__(self, memory: _Optional[_Union[Memory, _Mapping]] = ...) -> None: ...

class LoadRequest(_message.Message):
    __slots__ = ("team", "memories", "request_id", "last")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    team: str
    memories: _containers.RepeatedCompositeFieldContainer[Memory]
    request_id: str
    last: bool
    def __init__(self, team: _Optional[str] = ..., memories: _Optional[_Iterable[_Union[Memory, _Mapping]]] = ..., request_id: _Optional[str] = ..., last: _Optional[bool] = ...) -> None: ...

class LoadResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class RecallRequest(_message.Message):
    __slots__ = ("team", "text", "vector", "k", "scope", "decay", "diversity", "now", "recall_target", "with_vectors", "no_cache", "mode", "min_relevance")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    DECAY_FIELD_NUMBER: _ClassVar[int]
    DIVERSITY_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    RECALL_TARGET_FIELD_NUMBER: _ClassVar[int]
    WITH_VECTORS_FIELD_NUMBER: _ClassVar[int]
    NO_CACHE_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    MIN_RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    team: str
    text: str
    vector: bytes
    k: int
    scope: Scope
    decay: Decay
    diversity: Diversity
    now: _timestamp_pb2.Timestamp
    recall_target: float
    with_vectors: bool
    no_cache: bool
    mode: str
    min_relevance: float
    def __init__(self, team: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., k: _Optional[int] = ..., scope: _Optional[_Union[Scope, _Mapping]] = ..., decay: _Optional[_Union[Decay, _Mapping]] = ..., diversity: _Optional[_Union[Diversity, _Mapping]] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., recall_target: _Optional[float] = ..., with_vectors: _Optional[bool] = ..., no_cache: _Optional[bool] = ..., mode: _Optional[str] = ..., min_relevance: _Optional[float] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("memory", "score", "cosine", "relevance")
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    COSINE_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    memory: Memory
    score: float
    cosine: float
    relevance: float
    def __init__(self, memory: _Optional[_Union[Memory, _Mapping]] = ..., score: _Optional[float] = ..., cosine: _Optional[float] = ..., relevance: _Optional[float] = ...) -> None: ...

class RecallResponse(_message.Message):
    __slots__ = ("hits",)
    HITS_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    def __init__(self, hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ...) -> None: ...

class RecallBatchRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[RecallRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[RecallRequest, _Mapping]]] = ...) -> None: ...

class RecallBatchResponse(_message.Message):
    __slots__ = ("responses",)
    RESPONSES_FIELD_NUMBER: _ClassVar[int]
    responses: _containers.RepeatedCompositeFieldContainer[RecallResponse]
    def __init__(self, responses: _Optional[_Iterable[_Union[RecallResponse, _Mapping]]] = ...) -> None: ...

class ContextRequest(_message.Message):
    __slots__ = ("team", "text", "vector", "budget", "user", "task", "where", "k", "min_relevance", "now")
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
    def __init__(self, team: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., budget: _Optional[int] = ..., user: _Optional[str] = ..., task: _Optional[str] = ..., where: _Optional[str] = ..., k: _Optional[int] = ..., min_relevance: _Optional[float] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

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

class ContextResponse(_message.Message):
    __slots__ = ("text", "tokens", "standing", "hits", "omitted", "failures")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    text: str
    tokens: int
    standing: _containers.RepeatedCompositeFieldContainer[Memory]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    omitted: _containers.RepeatedCompositeFieldContainer[Omission]
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    def __init__(self, text: _Optional[str] = ..., tokens: _Optional[int] = ..., standing: _Optional[_Iterable[_Union[Memory, _Mapping]]] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[Omission, _Mapping]]] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ...) -> None: ...

class ContextCandidates(_message.Message):
    __slots__ = ("standing", "hits", "omitted", "failures", "budget", "now")
    STANDING_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    standing: _containers.RepeatedCompositeFieldContainer[Memory]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    omitted: _containers.RepeatedCompositeFieldContainer[Omission]
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    budget: int
    now: _timestamp_pb2.Timestamp
    def __init__(self, standing: _Optional[_Iterable[_Union[Memory, _Mapping]]] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[Omission, _Mapping]]] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., budget: _Optional[int] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GetRequest(_message.Message):
    __slots__ = ("team", "id", "user")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class GetResponse(_message.Message):
    __slots__ = ("memory",)
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    memory: Memory
    def __init__(self, memory: _Optional[_Union[Memory, _Mapping]] = ...) -> None: ...

class ListRequest(_message.Message):
    __slots__ = ("team", "scope", "page_size", "after", "with_vectors")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    WITH_VECTORS_FIELD_NUMBER: _ClassVar[int]
    team: str
    scope: Scope
    page_size: int
    after: int
    with_vectors: bool
    def __init__(self, team: _Optional[str] = ..., scope: _Optional[_Union[Scope, _Mapping]] = ..., page_size: _Optional[int] = ..., after: _Optional[int] = ..., with_vectors: _Optional[bool] = ...) -> None: ...

class ListResponse(_message.Message):
    __slots__ = ("memories", "next")
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    memories: _containers.RepeatedCompositeFieldContainer[Memory]
    next: int
    def __init__(self, memories: _Optional[_Iterable[_Union[Memory, _Mapping]]] = ..., next: _Optional[int] = ...) -> None: ...

class CountRequest(_message.Message):
    __slots__ = ("team", "scope")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    team: str
    scope: Scope
    def __init__(self, team: _Optional[str] = ..., scope: _Optional[_Union[Scope, _Mapping]] = ...) -> None: ...

class CountResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class ForgetRequest(_message.Message):
    __slots__ = ("team", "id", "scope", "request_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    scope: Scope
    request_id: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., scope: _Optional[_Union[Scope, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class ForgetResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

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
    __slots__ = ("shards", "memory_budget", "language")
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BUDGET_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    shards: int
    memory_budget: int
    language: str
    def __init__(self, shards: _Optional[int] = ..., memory_budget: _Optional[int] = ..., language: _Optional[str] = ...) -> None: ...

class SetPolicyRequest(_message.Message):
    __slots__ = ("team", "policy")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    team: str
    policy: Policy
    def __init__(self, team: _Optional[str] = ..., policy: _Optional[_Union[Policy, _Mapping]] = ...) -> None: ...

class TeamStats(_message.Message):
    __slots__ = ("team", "memories", "vectors", "dimension", "model", "shards", "memory_budget", "segments", "code_bytes", "index_bytes", "sequence", "language")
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
    def __init__(self, team: _Optional[str] = ..., memories: _Optional[int] = ..., vectors: _Optional[int] = ..., dimension: _Optional[int] = ..., model: _Optional[str] = ..., shards: _Optional[int] = ..., memory_budget: _Optional[int] = ..., segments: _Optional[int] = ..., code_bytes: _Optional[int] = ..., index_bytes: _Optional[int] = ..., sequence: _Optional[int] = ..., language: _Optional[str] = ...) -> None: ...

class DropTeamResponse(_message.Message):
    __slots__ = ("existed",)
    EXISTED_FIELD_NUMBER: _ClassVar[int]
    existed: bool
    def __init__(self, existed: _Optional[bool] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("method", "request", "timeout")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    method: str
    request: bytes
    timeout: float
    def __init__(self, method: _Optional[str] = ..., request: _Optional[bytes] = ..., timeout: _Optional[float] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("response", "code", "message")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    response: bytes
    code: int
    message: str
    def __init__(self, response: _Optional[bytes] = ..., code: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...
