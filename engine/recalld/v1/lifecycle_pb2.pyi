import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Lifecycle(_message.Message):
    __slots__ = ("episodic_sessions", "episodic_idle", "working_claims", "working_idle", "archive_after", "delete_after", "dedupe", "distil", "llm", "keep", "prune_by", "topics", "novelty", "novelty_sessions")
    EPISODIC_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    EPISODIC_IDLE_FIELD_NUMBER: _ClassVar[int]
    WORKING_CLAIMS_FIELD_NUMBER: _ClassVar[int]
    WORKING_IDLE_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_AFTER_FIELD_NUMBER: _ClassVar[int]
    DELETE_AFTER_FIELD_NUMBER: _ClassVar[int]
    DEDUPE_FIELD_NUMBER: _ClassVar[int]
    DISTIL_FIELD_NUMBER: _ClassVar[int]
    LLM_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    PRUNE_BY_FIELD_NUMBER: _ClassVar[int]
    TOPICS_FIELD_NUMBER: _ClassVar[int]
    NOVELTY_FIELD_NUMBER: _ClassVar[int]
    NOVELTY_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    episodic_sessions: int
    episodic_idle: _duration_pb2.Duration
    working_claims: int
    working_idle: _duration_pb2.Duration
    archive_after: _duration_pb2.Duration
    delete_after: _duration_pb2.Duration
    dedupe: bool
    distil: bool
    llm: bool
    keep: int
    prune_by: str
    topics: bool
    novelty: float
    novelty_sessions: int
    def __init__(self, episodic_sessions: _Optional[int] = ..., episodic_idle: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., working_claims: _Optional[int] = ..., working_idle: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., archive_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., delete_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., dedupe: _Optional[bool] = ..., distil: _Optional[bool] = ..., llm: _Optional[bool] = ..., keep: _Optional[int] = ..., prune_by: _Optional[str] = ..., topics: _Optional[bool] = ..., novelty: _Optional[float] = ..., novelty_sessions: _Optional[int] = ...) -> None: ...

class LifecycleRequest(_message.Message):
    __slots__ = ("team", "agent", "preset", "lifecycle")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    LIFECYCLE_FIELD_NUMBER: _ClassVar[int]
    team: str
    agent: str
    preset: str
    lifecycle: Lifecycle
    def __init__(self, team: _Optional[str] = ..., agent: _Optional[str] = ..., preset: _Optional[str] = ..., lifecycle: _Optional[_Union[Lifecycle, _Mapping]] = ...) -> None: ...

class Lifecycles(_message.Message):
    __slots__ = ("team", "agents")
    class AgentsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Lifecycle
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Lifecycle, _Mapping]] = ...) -> None: ...
    TEAM_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    team: Lifecycle
    agents: _containers.MessageMap[str, Lifecycle]
    def __init__(self, team: _Optional[_Union[Lifecycle, _Mapping]] = ..., agents: _Optional[_Mapping[str, Lifecycle]] = ...) -> None: ...

class CompactRequest(_message.Message):
    __slots__ = ("team", "dry_run", "lifecycle")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    LIFECYCLE_FIELD_NUMBER: _ClassVar[int]
    team: str
    dry_run: bool
    lifecycle: Lifecycle
    def __init__(self, team: _Optional[str] = ..., dry_run: _Optional[bool] = ..., lifecycle: _Optional[_Union[Lifecycle, _Mapping]] = ...) -> None: ...

class Compaction(_message.Message):
    __slots__ = ("counts", "steps", "failures")
    class CountsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.ScalarMap[str, int]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    failures: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, counts: _Optional[_Mapping[str, int]] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., failures: _Optional[_Iterable[str]] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("id", "user", "source", "target", "reason", "detail")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    source: str
    target: str
    reason: str
    detail: str
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., source: _Optional[str] = ..., target: _Optional[str] = ..., reason: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class ArchiveRequest(_message.Message):
    __slots__ = ("team", "id", "user", "all_users", "task", "where", "restore", "reason")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    RESTORE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    team: str
    id: str
    user: str
    all_users: bool
    task: str
    where: str
    restore: bool
    reason: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., user: _Optional[str] = ..., all_users: _Optional[bool] = ..., task: _Optional[str] = ..., where: _Optional[str] = ..., restore: _Optional[bool] = ..., reason: _Optional[str] = ...) -> None: ...

class ArchiveResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class FeedbackRequest(_message.Message):
    __slots__ = ("team", "trace_id", "user", "all_users", "used", "success")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALL_USERS_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    team: str
    trace_id: str
    user: str
    all_users: bool
    used: _containers.RepeatedScalarFieldContainer[str]
    success: bool
    def __init__(self, team: _Optional[str] = ..., trace_id: _Optional[str] = ..., user: _Optional[str] = ..., all_users: _Optional[bool] = ..., used: _Optional[_Iterable[str]] = ..., success: _Optional[bool] = ...) -> None: ...

class FeedbackResponse(_message.Message):
    __slots__ = ("taken",)
    TAKEN_FIELD_NUMBER: _ClassVar[int]
    taken: bool
    def __init__(self, taken: _Optional[bool] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("recalls", "useful", "last_used_at", "importance")
    RECALLS_FIELD_NUMBER: _ClassVar[int]
    USEFUL_FIELD_NUMBER: _ClassVar[int]
    LAST_USED_AT_FIELD_NUMBER: _ClassVar[int]
    IMPORTANCE_FIELD_NUMBER: _ClassVar[int]
    recalls: int
    useful: int
    last_used_at: _timestamp_pb2.Timestamp
    importance: int
    def __init__(self, recalls: _Optional[int] = ..., useful: _Optional[int] = ..., last_used_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., importance: _Optional[int] = ...) -> None: ...

class TeamHealth(_message.Message):
    __slots__ = ("findings",)
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("name", "value", "sample", "limit", "is_concern", "meaning", "examples")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    IS_CONCERN_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: float
    sample: int
    limit: float
    is_concern: bool
    meaning: str
    examples: _containers.RepeatedCompositeFieldContainer[Name]
    def __init__(self, name: _Optional[str] = ..., value: _Optional[float] = ..., sample: _Optional[int] = ..., limit: _Optional[float] = ..., is_concern: _Optional[bool] = ..., meaning: _Optional[str] = ..., examples: _Optional[_Iterable[_Union[Name, _Mapping]]] = ...) -> None: ...

class Name(_message.Message):
    __slots__ = ("id", "user")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...
