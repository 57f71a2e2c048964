from recalld.v1 import access_pb2 as _access_pb2
from recalld.v1 import claims_pb2 as _claims_pb2
from recalld.v1 import lifecycle_pb2 as _lifecycle_pb2
from recalld.v1 import teams_pb2 as _teams_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TeamState(_message.Message):
    __slots__ = ("name", "uid", "sequence", "last_serial", "dimension", "model", "policy", "recorded", "weights", "agents_off", "tasks_off", "unpurged", "chosen", "side", "other", "previous_shards", "caution", "lifecycle", "agent_lifecycles", "has_novelty", "position", "epoch")
    class AgentLifecyclesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _lifecycle_pb2.Lifecycle
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_lifecycle_pb2.Lifecycle, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    LAST_SERIAL_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    RECORDED_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_OFF_FIELD_NUMBER: _ClassVar[int]
    TASKS_OFF_FIELD_NUMBER: _ClassVar[int]
    UNPURGED_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_SHARDS_FIELD_NUMBER: _ClassVar[int]
    CAUTION_FIELD_NUMBER: _ClassVar[int]
    LIFECYCLE_FIELD_NUMBER: _ClassVar[int]
    AGENT_LIFECYCLES_FIELD_NUMBER: _ClassVar[int]
    HAS_NOVELTY_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: bytes
    sequence: int
    last_serial: int
    dimension: int
    model: str
    policy: _teams_pb2.Policy
    recorded: int
    weights: _claims_pb2.Weights
    agents_off: _containers.RepeatedScalarFieldContainer[str]
    tasks_off: _containers.RepeatedScalarFieldContainer[str]
    unpurged: int
    chosen: ChosenModel
    side: bool
    other: OtherSpace
    previous_shards: int
    caution: int
    lifecycle: _lifecycle_pb2.Lifecycle
    agent_lifecycles: _containers.MessageMap[str, _lifecycle_pb2.Lifecycle]
    has_novelty: bool
    position: int
    epoch: int
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[bytes] = ..., sequence: _Optional[int] = ..., last_serial: _Optional[int] = ..., dimension: _Optional[int] = ..., model: _Optional[str] = ..., policy: _Optional[_Union[_teams_pb2.Policy, _Mapping]] = ..., recorded: _Optional[int] = ..., weights: _Optional[_Union[_claims_pb2.Weights, _Mapping]] = ..., agents_off: _Optional[_Iterable[str]] = ..., tasks_off: _Optional[_Iterable[str]] = ..., unpurged: _Optional[int] = ..., chosen: _Optional[_Union[ChosenModel, _Mapping]] = ..., side: _Optional[bool] = ..., other: _Optional[_Union[OtherSpace, _Mapping]] = ..., previous_shards: _Optional[int] = ..., caution: _Optional[int] = ..., lifecycle: _Optional[_Union[_lifecycle_pb2.Lifecycle, _Mapping]] = ..., agent_lifecycles: _Optional[_Mapping[str, _lifecycle_pb2.Lifecycle]] = ..., has_novelty: _Optional[bool] = ..., position: _Optional[int] = ..., epoch: _Optional[int] = ...) -> None: ...

class LoggedChange(_message.Message):
    __slots__ = ("state", "stored", "shown", "retired", "deleted", "entries", "other_vectors", "clears_other", "result", "request_id")
    class OtherVectorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: bytes
        def __init__(self, key: _Optional[int] = ..., value: _Optional[bytes] = ...) -> None: ...
    STATE_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    RETIRED_FIELD_NUMBER: _ClassVar[int]
    DELETED_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    OTHER_VECTORS_FIELD_NUMBER: _ClassVar[int]
    CLEARS_OTHER_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    state: TeamState
    stored: _containers.RepeatedCompositeFieldContainer[LoggedVersion]
    shown: _containers.RepeatedScalarFieldContainer[int]
    retired: _containers.RepeatedScalarFieldContainer[int]
    deleted: _containers.RepeatedScalarFieldContainer[int]
    entries: _containers.RepeatedCompositeFieldContainer[LoggedEntry]
    other_vectors: _containers.ScalarMap[int, bytes]
    clears_other: bool
    result: _containers.RepeatedScalarFieldContainer[int]
    request_id: str
    def __init__(self, state: _Optional[_Union[TeamState, _Mapping]] = ..., stored: _Optional[_Iterable[_Union[LoggedVersion, _Mapping]]] = ..., shown: _Optional[_Iterable[int]] = ..., retired: _Optional[_Iterable[int]] = ..., deleted: _Optional[_Iterable[int]] = ..., entries: _Optional[_Iterable[_Union[LoggedEntry, _Mapping]]] = ..., other_vectors: _Optional[_Mapping[int, bytes]] = ..., clears_other: _Optional[bool] = ..., result: _Optional[_Iterable[int]] = ..., request_id: _Optional[str] = ...) -> None: ...

class LoggedVersion(_message.Message):
    __slots__ = ("serial", "memory", "vectors")
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    serial: int
    memory: bytes
    vectors: bytes
    def __init__(self, serial: _Optional[int] = ..., memory: _Optional[bytes] = ..., vectors: _Optional[bytes] = ...) -> None: ...

class LoggedEntry(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: bytes
    value: bytes
    def __init__(self, key: _Optional[bytes] = ..., value: _Optional[bytes] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("state", "generation", "files")
    STATE_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    state: TeamState
    generation: int
    files: _containers.RepeatedCompositeFieldContainer[SnapshotFile]
    def __init__(self, state: _Optional[_Union[TeamState, _Mapping]] = ..., generation: _Optional[int] = ..., files: _Optional[_Iterable[_Union[SnapshotFile, _Mapping]]] = ...) -> None: ...

class SnapshotFile(_message.Message):
    __slots__ = ("name", "family", "size", "checksum")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    name: str
    family: str
    size: int
    checksum: str
    def __init__(self, name: _Optional[str] = ..., family: _Optional[str] = ..., size: _Optional[int] = ..., checksum: _Optional[str] = ...) -> None: ...

class ChosenModel(_message.Message):
    __slots__ = ("model", "url")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    model: str
    url: str
    def __init__(self, model: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class OtherSpace(_message.Message):
    __slots__ = ("dimension", "model", "chosen", "filled", "is_previous", "was_filled")
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    FILLED_FIELD_NUMBER: _ClassVar[int]
    IS_PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    WAS_FILLED_FIELD_NUMBER: _ClassVar[int]
    dimension: int
    model: str
    chosen: ChosenModel
    filled: int
    is_previous: bool
    was_filled: bool
    def __init__(self, dimension: _Optional[int] = ..., model: _Optional[str] = ..., chosen: _Optional[_Union[ChosenModel, _Mapping]] = ..., filled: _Optional[int] = ..., is_previous: _Optional[bool] = ..., was_filled: _Optional[bool] = ...) -> None: ...

class StoredKey(_message.Message):
    __slots__ = ("key", "digest")
    KEY_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    key: _access_pb2.ApiKey
    digest: bytes
    def __init__(self, key: _Optional[_Union[_access_pb2.ApiKey, _Mapping]] = ..., digest: _Optional[bytes] = ...) -> None: ...

class StoredTrace(_message.Message):
    __slots__ = ("id", "at", "request", "candidates", "hits")
    ID_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    HITS_FIELD_NUMBER: _ClassVar[int]
    id: str
    at: int
    request: bytes
    candidates: bytes
    hits: int
    def __init__(self, id: _Optional[str] = ..., at: _Optional[int] = ..., request: _Optional[bytes] = ..., candidates: _Optional[bytes] = ..., hits: _Optional[int] = ...) -> None: ...
