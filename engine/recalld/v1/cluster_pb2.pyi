from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClusterRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Cluster(_message.Message):
    __slots__ = ("nodes", "teams")
    NODES_FIELD_NUMBER: _ClassVar[int]
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedCompositeFieldContainer[ClusterNode]
    teams: _containers.RepeatedCompositeFieldContainer[Placement]
    def __init__(self, nodes: _Optional[_Iterable[_Union[ClusterNode, _Mapping]]] = ..., teams: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ...) -> None: ...

class ClusterNode(_message.Message):
    __slots__ = ("name", "address", "is_live", "is_draining")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    IS_LIVE_FIELD_NUMBER: _ClassVar[int]
    IS_DRAINING_FIELD_NUMBER: _ClassVar[int]
    name: str
    address: str
    is_live: bool
    is_draining: bool
    def __init__(self, name: _Optional[str] = ..., address: _Optional[str] = ..., is_live: _Optional[bool] = ..., is_draining: _Optional[bool] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("team", "owner", "replicas", "position", "snapshot_bytes", "log_bytes")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REPLICAS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_BYTES_FIELD_NUMBER: _ClassVar[int]
    LOG_BYTES_FIELD_NUMBER: _ClassVar[int]
    team: str
    owner: str
    replicas: _containers.RepeatedScalarFieldContainer[str]
    position: int
    snapshot_bytes: int
    log_bytes: int
    def __init__(self, team: _Optional[str] = ..., owner: _Optional[str] = ..., replicas: _Optional[_Iterable[str]] = ..., position: _Optional[int] = ..., snapshot_bytes: _Optional[int] = ..., log_bytes: _Optional[int] = ...) -> None: ...

class PlaceRequest(_message.Message):
    __slots__ = ("team", "owner", "replicas", "sets_replicas", "dry_run")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REPLICAS_FIELD_NUMBER: _ClassVar[int]
    SETS_REPLICAS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    team: str
    owner: str
    replicas: _containers.RepeatedScalarFieldContainer[str]
    sets_replicas: bool
    dry_run: bool
    def __init__(self, team: _Optional[str] = ..., owner: _Optional[str] = ..., replicas: _Optional[_Iterable[str]] = ..., sets_replicas: _Optional[bool] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class Relocation(_message.Message):
    __slots__ = ("before", "after")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    before: Placement
    after: Placement
    def __init__(self, before: _Optional[_Union[Placement, _Mapping]] = ..., after: _Optional[_Union[Placement, _Mapping]] = ...) -> None: ...

class PlanRequest(_message.Message):
    __slots__ = ("drain", "undo", "remove", "dry_run")
    DRAIN_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    drain: str
    undo: bool
    remove: bool
    dry_run: bool
    def __init__(self, drain: _Optional[str] = ..., undo: _Optional[bool] = ..., remove: _Optional[bool] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("relocations",)
    RELOCATIONS_FIELD_NUMBER: _ClassVar[int]
    relocations: _containers.RepeatedCompositeFieldContainer[Relocation]
    def __init__(self, relocations: _Optional[_Iterable[_Union[Relocation, _Mapping]]] = ...) -> None: ...

class FollowRequest(_message.Message):
    __slots__ = ("team",)
    TEAM_FIELD_NUMBER: _ClassVar[int]
    team: str
    def __init__(self, team: _Optional[str] = ...) -> None: ...

class FollowResponse(_message.Message):
    __slots__ = ("position", "traces", "uses", "showings")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TRACES_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    SHOWINGS_FIELD_NUMBER: _ClassVar[int]
    position: int
    traces: _containers.RepeatedScalarFieldContainer[bytes]
    uses: _containers.RepeatedCompositeFieldContainer[Use]
    showings: _containers.RepeatedCompositeFieldContainer[Showing]
    def __init__(self, position: _Optional[int] = ..., traces: _Optional[_Iterable[bytes]] = ..., uses: _Optional[_Iterable[_Union[Use, _Mapping]]] = ..., showings: _Optional[_Iterable[_Union[Showing, _Mapping]]] = ...) -> None: ...

class Use(_message.Message):
    __slots__ = ("ordinals", "at")
    ORDINALS_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    ordinals: _containers.RepeatedScalarFieldContainer[int]
    at: int
    def __init__(self, ordinals: _Optional[_Iterable[int]] = ..., at: _Optional[int] = ...) -> None: ...

class Showing(_message.Message):
    __slots__ = ("agent", "serials", "ordinals")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SERIALS_FIELD_NUMBER: _ClassVar[int]
    ORDINALS_FIELD_NUMBER: _ClassVar[int]
    agent: str
    serials: _containers.RepeatedScalarFieldContainer[int]
    ordinals: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, agent: _Optional[str] = ..., serials: _Optional[_Iterable[int]] = ..., ordinals: _Optional[_Iterable[int]] = ...) -> None: ...

class Whereabouts(_message.Message):
    __slots__ = ("position", "owner", "replicas", "seconds")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REPLICAS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    position: int
    owner: str
    replicas: _containers.RepeatedScalarFieldContainer[str]
    seconds: float
    def __init__(self, position: _Optional[int] = ..., owner: _Optional[str] = ..., replicas: _Optional[_Iterable[str]] = ..., seconds: _Optional[float] = ...) -> None: ...
