from recalld.v1 import access_pb2 as _access_pb2
from recalld.v1 import claims_pb2 as _claims_pb2
from recalld.v1 import cluster_pb2 as _cluster_pb2
from recalld.v1 import context_pb2 as _context_pb2
from recalld.v1 import lifecycle_pb2 as _lifecycle_pb2
from recalld.v1 import memory_pb2 as _memory_pb2
from recalld.v1 import operations_pb2 as _operations_pb2
from recalld.v1 import recall_pb2 as _recall_pb2
from recalld.v1 import sessions_pb2 as _sessions_pb2
from recalld.v1 import status_pb2 as _status_pb2
from recalld.v1 import teams_pb2 as _teams_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union
from recalld.v1.access_pb2 import ApiKey as ApiKey
from recalld.v1.access_pb2 import CreateKeyRequest as CreateKeyRequest
from recalld.v1.access_pb2 import CreateKeyResponse as CreateKeyResponse
from recalld.v1.access_pb2 import ListKeysRequest as ListKeysRequest
from recalld.v1.access_pb2 import ListKeysResponse as ListKeysResponse
from recalld.v1.access_pb2 import RevokeKeyRequest as RevokeKeyRequest
from recalld.v1.access_pb2 import Act as Act
from recalld.v1.access_pb2 import ListActsRequest as ListActsRequest
from recalld.v1.access_pb2 import ListActsResponse as ListActsResponse
from recalld.v1.claims_pb2 import HistoryRequest as HistoryRequest
from recalld.v1.claims_pb2 import HistoryResponse as HistoryResponse
from recalld.v1.claims_pb2 import RetractRequest as RetractRequest
from recalld.v1.claims_pb2 import VerifyRequest as VerifyRequest
from recalld.v1.claims_pb2 import ProlongRequest as ProlongRequest
from recalld.v1.claims_pb2 import RuleRequest as RuleRequest
from recalld.v1.claims_pb2 import AmendResponse as AmendResponse
from recalld.v1.claims_pb2 import Weights as Weights
from recalld.v1.claims_pb2 import Ruling as Ruling
from recalld.v1.claims_pb2 import ListRulingsRequest as ListRulingsRequest
from recalld.v1.claims_pb2 import ListRulingsResponse as ListRulingsResponse
from recalld.v1.claims_pb2 import WhyResponse as WhyResponse
from recalld.v1.claims_pb2 import Ground as Ground
from recalld.v1.claims_pb2 import OnceRequest as OnceRequest
from recalld.v1.claims_pb2 import OnceResponse as OnceResponse
from recalld.v1.claims_pb2 import EraseRequest as EraseRequest
from recalld.v1.claims_pb2 import Receipt as Receipt
from recalld.v1.cluster_pb2 import ClusterRequest as ClusterRequest
from recalld.v1.cluster_pb2 import Cluster as Cluster
from recalld.v1.cluster_pb2 import ClusterNode as ClusterNode
from recalld.v1.cluster_pb2 import Placement as Placement
from recalld.v1.cluster_pb2 import PlaceRequest as PlaceRequest
from recalld.v1.cluster_pb2 import Relocation as Relocation
from recalld.v1.cluster_pb2 import PlanRequest as PlanRequest
from recalld.v1.cluster_pb2 import Plan as Plan
from recalld.v1.cluster_pb2 import FollowRequest as FollowRequest
from recalld.v1.cluster_pb2 import FollowResponse as FollowResponse
from recalld.v1.cluster_pb2 import Use as Use
from recalld.v1.cluster_pb2 import Showing as Showing
from recalld.v1.cluster_pb2 import Whereabouts as Whereabouts
from recalld.v1.context_pb2 import ContextRequest as ContextRequest
from recalld.v1.context_pb2 import Omission as Omission
from recalld.v1.context_pb2 import Failure as Failure
from recalld.v1.context_pb2 import Boot as Boot
from recalld.v1.context_pb2 import ContextResponse as ContextResponse
from recalld.v1.context_pb2 import ContextCandidates as ContextCandidates
from recalld.v1.lifecycle_pb2 import Lifecycle as Lifecycle
from recalld.v1.lifecycle_pb2 import LifecycleRequest as LifecycleRequest
from recalld.v1.lifecycle_pb2 import Lifecycles as Lifecycles
from recalld.v1.lifecycle_pb2 import CompactRequest as CompactRequest
from recalld.v1.lifecycle_pb2 import Compaction as Compaction
from recalld.v1.lifecycle_pb2 import Step as Step
from recalld.v1.lifecycle_pb2 import ArchiveRequest as ArchiveRequest
from recalld.v1.lifecycle_pb2 import ArchiveResponse as ArchiveResponse
from recalld.v1.lifecycle_pb2 import FeedbackRequest as FeedbackRequest
from recalld.v1.lifecycle_pb2 import FeedbackResponse as FeedbackResponse
from recalld.v1.lifecycle_pb2 import Usage as Usage
from recalld.v1.lifecycle_pb2 import TeamHealth as TeamHealth
from recalld.v1.lifecycle_pb2 import Finding as Finding
from recalld.v1.lifecycle_pb2 import Name as Name
from recalld.v1.memory_pb2 import Memory as Memory
from recalld.v1.memory_pb2 import Relation as Relation
from recalld.v1.memory_pb2 import Check as Check
from recalld.v1.memory_pb2 import Move as Move
from recalld.v1.memory_pb2 import Notes as Notes
from recalld.v1.memory_pb2 import Scope as Scope
from recalld.v1.operations_pb2 import ReshardRequest as ReshardRequest
from recalld.v1.operations_pb2 import ReshardResponse as ReshardResponse
from recalld.v1.operations_pb2 import SplitRequest as SplitRequest
from recalld.v1.operations_pb2 import SplitResponse as SplitResponse
from recalld.v1.operations_pb2 import ReembedRequest as ReembedRequest
from recalld.v1.operations_pb2 import Reembedding as Reembedding
from recalld.v1.operations_pb2 import Difference as Difference
from recalld.v1.operations_pb2 import AuditRequest as AuditRequest
from recalld.v1.operations_pb2 import Audit as Audit
from recalld.v1.operations_pb2 import ExportRequest as ExportRequest
from recalld.v1.operations_pb2 import TeamPage as TeamPage
from recalld.v1.operations_pb2 import TeamSettings as TeamSettings
from recalld.v1.operations_pb2 import Lineage as Lineage
from recalld.v1.operations_pb2 import ImportRequest as ImportRequest
from recalld.v1.operations_pb2 import ImportResponse as ImportResponse
from recalld.v1.operations_pb2 import BackupRequest as BackupRequest
from recalld.v1.operations_pb2 import BackupResponse as BackupResponse
from recalld.v1.operations_pb2 import ReadErasuresRequest as ReadErasuresRequest
from recalld.v1.operations_pb2 import ReadErasuresResponse as ReadErasuresResponse
from recalld.v1.operations_pb2 import DoctorRequest as DoctorRequest
from recalld.v1.operations_pb2 import Diagnosis as Diagnosis
from recalld.v1.recall_pb2 import Decay as Decay
from recalld.v1.recall_pb2 import Diversity as Diversity
from recalld.v1.recall_pb2 import RecallRequest as RecallRequest
from recalld.v1.recall_pb2 import Hit as Hit
from recalld.v1.recall_pb2 import Explanation as Explanation
from recalld.v1.recall_pb2 import RecallResponse as RecallResponse
from recalld.v1.recall_pb2 import RecallBatchRequest as RecallBatchRequest
from recalld.v1.recall_pb2 import RecallBatchResponse as RecallBatchResponse
from recalld.v1.recall_pb2 import WhyNotRequest as WhyNotRequest
from recalld.v1.recall_pb2 import Verdict as Verdict
from recalld.v1.recall_pb2 import GetTraceRequest as GetTraceRequest
from recalld.v1.recall_pb2 import Trace as Trace
from recalld.v1.recall_pb2 import ListTracesRequest as ListTracesRequest
from recalld.v1.recall_pb2 import ListTracesResponse as ListTracesResponse
from recalld.v1.sessions_pb2 import Session as Session
from recalld.v1.sessions_pb2 import Summary as Summary
from recalld.v1.sessions_pb2 import OpenSessionRequest as OpenSessionRequest
from recalld.v1.sessions_pb2 import CloseSessionRequest as CloseSessionRequest
from recalld.v1.sessions_pb2 import ListSessionsRequest as ListSessionsRequest
from recalld.v1.sessions_pb2 import ListSessionsResponse as ListSessionsResponse
from recalld.v1.status_pb2 import StatusRequest as StatusRequest
from recalld.v1.status_pb2 import Status as Status
from recalld.v1.status_pb2 import TierSize as TierSize
from recalld.v1.status_pb2 import CallStats as CallStats
from recalld.v1.status_pb2 import FailureCount as FailureCount
from recalld.v1.teams_pb2 import ListTeamsRequest as ListTeamsRequest
from recalld.v1.teams_pb2 import ListTeamsResponse as ListTeamsResponse
from recalld.v1.teams_pb2 import TeamRequest as TeamRequest
from recalld.v1.teams_pb2 import Policy as Policy
from recalld.v1.teams_pb2 import SetPolicyRequest as SetPolicyRequest
from recalld.v1.teams_pb2 import SwitchRequest as SwitchRequest
from recalld.v1.teams_pb2 import TeamStats as TeamStats
from recalld.v1.teams_pb2 import CacheStats as CacheStats
from recalld.v1.teams_pb2 import PrewarmRequest as PrewarmRequest
from recalld.v1.teams_pb2 import PrewarmResponse as PrewarmResponse
from recalld.v1.teams_pb2 import DropTeamResponse as DropTeamResponse
from recalld.v1.teams_pb2 import HealthRequest as HealthRequest
from recalld.v1.teams_pb2 import Health as Health
from recalld.v1.teams_pb2 import ClockJump as ClockJump

DESCRIPTOR: _descriptor.FileDescriptor

class RememberRequest(_message.Message):
    __slots__ = ("team", "memory", "request_id", "if_version")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IF_VERSION_FIELD_NUMBER: _ClassVar[int]
    team: str
    memory: _memory_pb2.Memory
    request_id: str
    if_version: int
    def __init__(self, team: _Optional[str] = ..., memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ..., request_id: _Optional[str] = ..., if_version: _Optional[int] = ...) -> None: ...

class RememberResponse(_message.Message):
    __slots__ = ("memory", "action", "current")
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    memory: _memory_pb2.Memory
    action: str
    current: _memory_pb2.Memory
    def __init__(self, memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ..., action: _Optional[str] = ..., current: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ...) -> None: ...

class LoadRequest(_message.Message):
    __slots__ = ("team", "memories", "request_id", "last", "only_new")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    ONLY_NEW_FIELD_NUMBER: _ClassVar[int]
    team: str
    memories: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    request_id: str
    last: bool
    only_new: bool
    def __init__(self, team: _Optional[str] = ..., memories: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., request_id: _Optional[str] = ..., last: _Optional[bool] = ..., only_new: _Optional[bool] = ...) -> None: ...

class LoadResponse(_message.Message):
    __slots__ = ("count", "differing")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DIFFERING_FIELD_NUMBER: _ClassVar[int]
    count: int
    differing: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, count: _Optional[int] = ..., differing: _Optional[_Iterable[int]] = ...) -> None: ...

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
    memory: _memory_pb2.Memory
    def __init__(self, memory: _Optional[_Union[_memory_pb2.Memory, _Mapping]] = ...) -> None: ...

class ListRequest(_message.Message):
    __slots__ = ("team", "scope", "page_size", "after", "with_vectors", "only", "distinct")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    WITH_VECTORS_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    DISTINCT_FIELD_NUMBER: _ClassVar[int]
    team: str
    scope: _memory_pb2.Scope
    page_size: int
    after: int
    with_vectors: bool
    only: str
    distinct: str
    def __init__(self, team: _Optional[str] = ..., scope: _Optional[_Union[_memory_pb2.Scope, _Mapping]] = ..., page_size: _Optional[int] = ..., after: _Optional[int] = ..., with_vectors: _Optional[bool] = ..., only: _Optional[str] = ..., distinct: _Optional[str] = ...) -> None: ...

class ListResponse(_message.Message):
    __slots__ = ("memories", "next")
    MEMORIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    memories: _containers.RepeatedCompositeFieldContainer[_memory_pb2.Memory]
    next: int
    def __init__(self, memories: _Optional[_Iterable[_Union[_memory_pb2.Memory, _Mapping]]] = ..., next: _Optional[int] = ...) -> None: ...

class CountRequest(_message.Message):
    __slots__ = ("team", "scope")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    team: str
    scope: _memory_pb2.Scope
    def __init__(self, team: _Optional[str] = ..., scope: _Optional[_Union[_memory_pb2.Scope, _Mapping]] = ...) -> None: ...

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
    scope: _memory_pb2.Scope
    request_id: str
    def __init__(self, team: _Optional[str] = ..., id: _Optional[str] = ..., scope: _Optional[_Union[_memory_pb2.Scope, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class ForgetResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("method", "request", "timeout", "after")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    method: str
    request: bytes
    timeout: float
    after: int
    def __init__(self, method: _Optional[str] = ..., request: _Optional[bytes] = ..., timeout: _Optional[float] = ..., after: _Optional[int] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("response", "code", "message", "whereabouts")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    WHEREABOUTS_FIELD_NUMBER: _ClassVar[int]
    response: bytes
    code: int
    message: str
    whereabouts: _cluster_pb2.Whereabouts
    def __init__(self, response: _Optional[bytes] = ..., code: _Optional[int] = ..., message: _Optional[str] = ..., whereabouts: _Optional[_Union[_cluster_pb2.Whereabouts, _Mapping]] = ...) -> None: ...
