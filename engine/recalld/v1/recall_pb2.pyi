import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from recalld.v1 import memory_pb2 as _memory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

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

class RecallRequest(_message.Message):
    __slots__ = ("team", "text", "vector", "k", "scope", "decay", "diversity", "now", "recall_target", "with_vectors", "no_cache", "mode", "min_relevance", "as_of", "valid_at", "explain", "follow", "agent", "session")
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
    AS_OF_FIELD_NUMBER: _ClassVar[int]
    VALID_AT_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    team: str
    text: str
    vector: bytes
    k: int
    scope: _memory_pb2.Scope
    decay: Decay
    diversity: Diversity
    now: _timestamp_pb2.Timestamp
    recall_target: float
    with_vectors: bool
    no_cache: bool
    mode: str
    min_relevance: float
    as_of: _timestamp_pb2.Timestamp
    valid_at: _timestamp_pb2.Timestamp
    explain: bool
    follow: _containers.RepeatedScalarFieldContainer[str]
    agent: str
    session: str
    def __init__(self, team: _Optional[str] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., k: _Optional[int] = ..., scope: _Optional[_Union[_memory_pb2.Scope, _Mapping]] = ..., decay: _Optional[_Union[Decay, _Mapping]] = ..., diversity: _Optional[_Union[Diversity, _Mapping]] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., recall_target: _Optional[float] = ..., with_vectors: _Optional[bool] = ..., no_cache: _Optional[bool] = ..., mode: _Optional[str] = ..., min_relevance: _Optional[float] = ..., as_of: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., valid_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., explain: _Optional[bool] = ..., follow: _Optional[_Iterable[str]] = ..., agent: _Optional[str] = ..., session: _Optional[str] = ...) -> None: ...

class Hit(_message.Message):
    __slots__ = ("memory", "score", "cosine", "relevance", "explanation", "via", "link")
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    COSINE_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    VIA_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    memory: _memory_pb2.Memory
    score: float
    cosine: float
    relevance: float
    explanation: Explanation
    via: str
    link: str
    def __init__(self, memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ..., score: _Optional[float] = ..., cosine: _Optional[float] = ..., relevance: _Optional[float] = ..., explanation: _Optional[_Union[Explanation, _Mapping]] = ..., via: _Optional[str] = ..., link: _Optional[str] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("relevance", "freshness", "trust", "cosine", "keywords", "lift", "identifiers", "novelty")
    RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    FRESHNESS_FIELD_NUMBER: _ClassVar[int]
    TRUST_FIELD_NUMBER: _ClassVar[int]
    COSINE_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    LIFT_FIELD_NUMBER: _ClassVar[int]
    IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    NOVELTY_FIELD_NUMBER: _ClassVar[int]
    relevance: float
    freshness: float
    trust: float
    cosine: float
    keywords: float
    lift: float
    identifiers: int
    novelty: float
    def __init__(self, relevance: _Optional[float] = ..., freshness: _Optional[float] = ..., trust: _Optional[float] = ..., cosine: _Optional[float] = ..., keywords: _Optional[float] = ..., lift: _Optional[float] = ..., identifiers: _Optional[int] = ..., novelty: _Optional[float] = ...) -> None: ...

class RecallResponse(_message.Message):
    __slots__ = ("hits", "trace_id", "off", "fallback")
    HITS_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    OFF_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    trace_id: str
    off: bool
    fallback: str
    def __init__(self, hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., trace_id: _Optional[str] = ..., off: _Optional[bool] = ..., fallback: _Optional[str] = ...) -> None: ...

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

class WhyNotRequest(_message.Message):
    __slots__ = ("recall", "id")
    RECALL_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    recall: RecallRequest
    id: str
    def __init__(self, recall: _Optional[_Union[RecallRequest, _Mapping]] = ..., id: _Optional[str] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("stage", "detail")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    stage: str
    detail: str
    def __init__(self, stage: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class GetTraceRequest(_message.Message):
    __slots__ = ("team", "id", "user", "all_users")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    all_users: bool
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., all_users: _Optional[bool] = ...) -> None: ...

class Trace(_message.Message):
    __slots__ = ("id", "at", "request", "hits", "runners_up")
    ID_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    RUNNERS_UP_FIELD_NUMBER: _ClassVar[int]
    id: str
    at: _timestamp_pb2.Timestamp
    request: RecallRequest
    hits: _containers.RepeatedCompositeFieldContainer[Hit]
    runners_up: _containers.RepeatedCompositeFieldContainer[Hit]
    def __init__(self, id: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., request: _Optional[_Union[RecallRequest, _Mapping]] = ..., hits: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ..., runners_up: _Optional[_Iterable[_Union[Hit, _Mapping]]] = ...) -> None: ...

class ListTracesRequest(_message.Message):
    __slots__ = ("team", "user", "all_users", "page_size", "after")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    team: str
    user: str
    all_users: bool
    page_size: int
    after: str
    def __init__(self, team: _Optional[str] = ..., user: _Optional[str] = ..., all_users: _Optional[bool] = ..., page_size: _Optional[int] = ..., after: _Optional[str] = ...) -> None: ...

class ListTracesResponse(_message.Message):
    __slots__ = ("traces", "next")
    TRACES_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    traces: _containers.RepeatedCompositeFieldContainer[Trace]
    next: str
    def __init__(self, traces: _Optional[_Iterable[_Union[Trace, _Mapping]]] = ..., next: _Optional[str] = ...) -> None: ...
