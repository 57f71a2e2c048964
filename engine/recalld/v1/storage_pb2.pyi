from recalld.v1 import recalld_pb2 as _recalld_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TeamState(_message.Message):
    __slots__ = ("name", "uid", "sequence", "last_serial", "dimension", "model", "policy")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    LAST_SERIAL_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: bytes
    sequence: int
    last_serial: int
    dimension: int
    model: str
    policy: _recalld_pb2.Policy
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[bytes] = ..., sequence: _Optional[int] = ..., last_serial: _Optional[int] = ..., dimension: _Optional[int] = ..., model: _Optional[str] = ..., policy: _Optional[_Union[_recalld_pb2.Policy, _Mapping]] = ...) -> None: ...
