"""Requests that no client should send, for every call of the service's descriptor."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import Message

from recalld.model import limits, wire
from recalld.v1 import recalld_pb2 as pb
from recalld_bench.soak.model import vectors

TEAM = "malformed"

METHODS = [name for name in wire.METHODS if name != "Exchange"]  # It carries the others.

_VECTOR = vectors(1, 0).tobytes()
_USUAL = {"team": TEAM, "id": "s0", "key": "key", "text": "row", "vector": _VECTOR, "last": True}
_FILTERS = ['{"id": {"$in": 1}}', '{"$or": []}', '{"a": 1e999}', '{"metadata.a": "\\ud800"}']
# No value here is an action, so no request can start a reembedding and send the server elsewhere.
_STRINGS = ["", " ", "\0", "*", "../..", "\U0010ffff", "{", "[" * 100_000, "9" * 5000, *_FILTERS]
_EXTREMES: dict[int, list[Any]] = {
    Field.TYPE_STRING: [*_STRINGS, "x" * (limits.NAME_LENGTH + 1), "x " * limits.TEXT_LENGTH],
    Field.TYPE_BYTES: [b"", b"\1", bytes(len(_VECTOR)), b"\xff" * len(_VECTOR), _VECTOR * 200],
    Field.TYPE_BOOL: [True, False],
    Field.TYPE_DOUBLE: [math.nan, math.inf, -math.inf, -1.0, 0.0, 1e-320, 1e308],
    Field.TYPE_FLOAT: [math.nan, math.inf, -1.0, 0.0],
    Field.TYPE_UINT32: [0, 1, (1 << 32) - 1],
    Field.TYPE_UINT64: [0, 1, 1 << 63, (1 << 64) - 1],
    Field.TYPE_INT32: [-1, -(1 << 31), (1 << 31) - 1],
    Field.TYPE_INT64: [-1, -(1 << 63), (1 << 63) - 1],
}


def malformed(method: str, random: Random) -> bytes:
    """A usual request with an extreme value or two, or with its bytes garbled."""
    request = wire.METHODS[method].request()
    _fill(request)
    if random.random() < 0.8:
        for _ in range(random.randint(1, 2)):
            _spoil(request, random)
        return request.SerializeToString()
    raw = request.SerializeToString()
    cut = random.randint(0, len(raw))
    return raw[:cut] + random.randbytes(random.randrange(8)) + raw[cut + random.randrange(8) :]


def oversized() -> Iterator[tuple[str, bytes]]:
    """Too large to be sent, and small enough to be sent but vast once parsed."""
    yield "Remember", bytes(limits.MESSAGE_BYTES + 1)
    empties = {
        "Load": pb.LoadRequest(memories=[pb.Memory()]),
        "RecallBatch": pb.RecallBatchRequest(requests=[pb.RecallRequest()]),
        "Recall": pb.RecallRequest(follow=[""]),
    }
    for method, request in empties.items():
        raw = request.SerializeToString()
        yield method, raw * ((limits.MESSAGE_BYTES - 1024) // len(raw))


def _fill(message: Message) -> None:
    for field in message.DESCRIPTOR.fields:
        if field.name in ("memory", "recall"):
            _fill(getattr(message, field.name))
        elif field.name in ("memories", "requests"):
            _fill(getattr(message, field.name).add())
        elif field.name in _USUAL and not field.message_type:
            setattr(message, field.name, _USUAL[field.name])


def _spoil(message: Message, random: Random) -> None:
    if not (fields := list(message.DESCRIPTOR.fields)):
        return
    field: Any = random.choice(fields)
    value = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        value[random.choice(_STRINGS)]  # Reading a key adds it.
    elif field.message_type:
        _spoil((value[0] if value else value.add()) if field.is_repeated else value, random)
    elif field.is_repeated:
        extreme = random.choice(_EXTREMES[field.type])
        value.extend([extreme] * (limits.LINKS + 1 if len(str(extreme)) < 10 else 1))
    else:
        setattr(message, field.name, random.choice(_EXTREMES[field.type]))
