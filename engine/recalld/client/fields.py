"""Protobuf messages to Python values."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from recalld.model.clock import micros, to_datetime

# What each kind of message becomes inside another. The modules of the classes add to it.
READERS: dict[type[Message], Callable[[Any], Any]] = {
    Timestamp: lambda moment: to_datetime(micros(moment)),
    Duration: Duration.ToTimedelta,
}


def plain(message: Message, name: str) -> Any:
    """A field's value. None if it can be unset, and is."""
    field, value = message.DESCRIPTOR.fields_by_name[name], getattr(message, name)
    if isinstance(value, Mapping):
        return {key: _single(value[key]) for key in sorted(value)}
    if field.is_repeated:
        return list(map(_single, value))
    return None if field.has_presence and not message.HasField(name) else _single(value)


def read[Record](kind: type[Record], message: Message) -> Record:
    """The dataclass whose fields are named as the message's."""
    return kind(*(plain(message, field.name) for field in fields(kind)))  # type: ignore[arg-type]


def _single(value: Any) -> Any:
    return READERS[type(value)](value) if isinstance(value, Message) else value
