import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from recalld.v1 import claims_pb2 as _claims_pb2
from recalld.v1 import memory_pb2 as _memory_pb2
from recalld.v1 import sessions_pb2 as _sessions_pb2
from recalld.v1 import teams_pb2 as _teams_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReshardRequest(_message.Message):
    __slots__ = ("team", "shards", "dry_run", "cancel")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    team: str
    shards: int
    dry_run: bool
    cancel: bool
    def __init__(self, team: _Optional[str] = ..., shards: _Optional[int] = ..., dry_run: _Optional[bool] = ..., cancel: _Optional[bool] = ...) -> None: ...

class ReshardResponse(_message.Message):
    __slots__ = ("previous_shards", "shards", "rows", "shard_bytes", "extra_disk_bytes", "extra_ram_bytes")
    PREVIOUS_SHARDS_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SHARD_BYTES_FIELD_NUMBER: _ClassVar[int]
    EXTRA_DISK_BYTES_FIELD_NUMBER: _ClassVar[int]
    EXTRA_RAM_BYTES_FIELD_NUMBER: _ClassVar[int]
    previous_shards: int
    shards: int
    rows: int
    shard_bytes: int
    extra_disk_bytes: int
    extra_ram_bytes: int
    def __init__(self, previous_shards: _Optional[int] = ..., shards: _Optional[int] = ..., rows: _Optional[int] = ..., shard_bytes: _Optional[int] = ..., extra_disk_bytes: _Optional[int] = ..., extra_ram_bytes: _Optional[int] = ...) -> None: ...

class SplitRequest(_message.Message):
    __slots__ = ("team", "into", "where")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    team: str
    into: str
    where: str
    def __init__(self, team: _Optional[str] = ..., into: _Optional[str] = ..., where: _Optional[str] = ...) -> None: ...

class SplitResponse(_message.Message):
    __slots__ = ("memories", "sessions")
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    memories: int
    sessions: int
    def __init__(self, memories: _Optional[int] = ..., sessions: _Optional[int] = ...) -> None: ...

class ReembedRequest(_message.Message):
    __slots__ = ("team", "action", "model", "url", "queries")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    team: str
    action: str
    model: str
    url: str
    queries: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, team: _Optional[str] = ..., action: _Optional[str] = ..., model: _Optional[str] = ..., url: _Optional[str] = ..., queries: _Optional[_Iterable[str]] = ...) -> None: ...

class Reembedding(_message.Message):
    __slots__ = ("phase", "model", "other_model", "progress", "error", "overlap", "differences")
    PHASE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OTHER_MODEL_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    phase: str
    model: str
    other_model: str
    progress: float
    error: str
    overlap: float
    differences: _containers.RepeatedCompositeFieldContainer[Difference]
    def __init__(self, phase: _Optional[str] = ..., model: _Optional[str] = ..., other_model: _Optional[str] = ..., progress: _Optional[float] = ..., error: _Optional[str] = ..., overlap: _Optional[float] = ..., differences: _Optional[_Iterable[_Union[Difference, _Mapping]]] = ...) -> None: ...

class Difference(_message.Message):
    __slots__ = ("query", "overlap", "lost", "gained")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    GAINED_FIELD_NUMBER: _ClassVar[int]
    query: str
    overlap: float
    lost: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    gained: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    def __init__(self, query: _Optional[str] = ..., overlap: _Optional[float] = ..., lost: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., gained: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ...) -> None: ...

class AuditRequest(_message.Message):
    __slots__ = ("team", "dry_run")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    team: str
    dry_run: bool
    def __init__(self, team: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class Audit(_message.Message):
    __slots__ = ("queries", "target", "recall", "recalibrated_recall", "caution")
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    RECALIBRATED_RECALL_FIELD_NUMBER: _ClassVar[int]
    CAUTION_FIELD_NUMBER: _ClassVar[int]
    queries: int
    target: float
    recall: float
    recalibrated_recall: float
    caution: float
    def __init__(self, queries: _Optional[int] = ..., target: _Optional[float] = ..., recall: _Optional[float] = ..., recalibrated_recall: _Optional[float] = ..., caution: _Optional[float] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("team", "after")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    team: str
    after: bytes
    def __init__(self, team: _Optional[str] = ..., after: _Optional[bytes] = ...) -> None: ...

class TeamPage(_message.Message):
    __slots__ = ("settings", "memories", "sessions", "guards", "next")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    GUARDS_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    settings: TeamSettings
    memories: _containers.RepeatedCompositeFieldContainer[Lineage]
    sessions: _containers.RepeatedCompositeFieldContainer[_sessions_pb2.Session]
    guards: _containers.RepeatedScalarFieldContainer[bytes]
    next: bytes
    def __init__(self, settings: _Optional[_Union[TeamSettings, _Mapping]] = ..., memories: _Optional[_Iterable[_Union[Lineage, _Mapping]]] = ..., sessions: _Optional[_Iterable[_Union[_sessions_pb2.Session, _Mapping]]] = ..., guards: _Optional[_Iterable[bytes]] = ..., next: _Optional[bytes] = ...) -> None: ...

class TeamSettings(_message.Message):
    __slots__ = ("dimension", "model", "policy", "weights", "agents_off", "tasks_off", "sequence")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_OFF_FIELD_NUMBER: _ClassVar[int]
    TASKS_OFF_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    dimension: int
    model: str
    policy: _teams_pb2.Policy
    weights: _claims_pb2.Weights
    agents_off: _containers.RepeatedScalarFieldContainer[str]
    tasks_off: _containers.RepeatedScalarFieldContainer[str]
    sequence: int
    def __init__(self, dimension: _Optional[int] = ..., model: _Optional[str] = ..., policy: _Optional[_Union[_teams_pb2.Policy, _Mapping]] = ..., weights: _Optional[_Union[_claims_pb2.Weights, _Mapping]] = ..., agents_off: _Optional[_Iterable[str]] = ..., tasks_off: _Optional[_Iterable[str]] = ..., sequence: _Optional[int] = ...) -> None: ...

class Lineage(_message.Message):
    __slots__ = ("records", "rulings", "versions", "seen_at")
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    RULINGS_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SEEN_AT_FIELD_NUMBER: _ClassVar[int]
    records: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    rulings: _containers.RepeatedCompositeFieldContainer[_claims_pb2.Ruling]
    versions: int
    seen_at: _timestamp_pb2.Timestamp
    def __init__(self, records: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., rulings: _Optional[_Iterable[_Union[_claims_pb2.Ruling, _Mapping]]] = ..., versions: _Optional[int] = ..., seen_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ImportRequest(_message.Message):
    __slots__ = ("team", "page")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    team: str
    page: TeamPage
    def __init__(self, team: _Optional[str] = ..., page: _Optional[_Union[TeamPage, _Mapping]] = ...) -> None: ...

class ImportResponse(_message.Message):
    __slots__ = ("memories",)
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    memories: int
    def __init__(self, memories: _Optional[int] = ...) -> None: ...

class BackupRequest(_message.Message):
    __slots__ = ("id", "file", "offset")
    ID_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    id: str
    file: str
    offset: int
    def __init__(self, id: _Optional[str] = ..., file: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class BackupResponse(_message.Message):
    __slots__ = ("id", "format", "at", "files", "data")
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    format: int
    at: _timestamp_pb2.Timestamp
    files: _containers.ScalarMap[str, int]
    data: bytes
    def __init__(self, id: _Optional[str] = ..., format: _Optional[int] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., files: _Optional[_Mapping[str, int]] = ..., data: _Optional[bytes] = ...) -> None: ...

class ReadErasuresRequest(_message.Message):
    __slots__ = ("offset",)
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    offset: int
    def __init__(self, offset: _Optional[int] = ...) -> None: ...

class ReadErasuresResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class DoctorRequest(_message.Message):
    __slots__ = ("team", "rebuild")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    REBUILD_FIELD_NUMBER: _ClassVar[int]
    team: str
    rebuild: bool
    def __init__(self, team: _Optional[str] = ..., rebuild: _Optional[bool] = ...) -> None: ...

class Diagnosis(_message.Message):
    __slots__ = ("teams", "records", "repairs", "damage")
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_FIELD_NUMBER: _ClassVar[int]
    teams: int
    records: int
    repairs: _containers.RepeatedScalarFieldContainer[str]
    damage: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, teams: _Optional[int] = ..., records: _Optional[int] = ..., repairs: _Optional[_Iterable[str]] = ..., damage: _Optional[_Iterable[str]] = ...) -> None: ...
