"""Parsing a request from the wire, in bounded memory.

An empty memory is two bytes there and some hundreds once parsed, so a message within the limit on
its size could take gigabytes. The fields of a large one are therefore counted first.
"""

from typing import Any

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError

from recalld.model import limits, wire
from recalld.model.errors import InvalidArgumentError

_HARMLESS_BYTES = 2 * limits.FIELDS  # No field takes fewer than two.
# Up to here only the outermost fields are counted, which spares the messages of a bulk load.
_SHALLOW_BYTES = 4 << 20
_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}  # By wire type.


def parse(method: str, raw: bytes) -> Any:
    kind: Any = wire.METHODS[method].request
    try:
        if len(raw) > _HARMLESS_BYTES:
            _count_fields(kind.DESCRIPTOR, raw)
        request = kind.FromString(raw)
    except DecodeError as error:
        raise InvalidArgumentError(f"the request is not valid: {error}") from None
    if id := getattr(request, "request_id", ""):
        request.request_id = id_for(method, id)
    return request


def id_for(method: str, request_id: str) -> str:
    """Else a call that reused another's id would be answered with that one's result, undone.

    A second time changes nothing: a request keeps its id when a node passes it to the owner.
    """
    return f"{method} {request_id.removeprefix(f'{method} ')}"


def _count_fields(root: Descriptor, raw: bytes) -> None:
    waiting, count = [(root, 0, len(raw))], 0
    is_deep = len(raw) > _SHALLOW_BYTES
    while waiting:
        kind, at, end = waiting.pop()
        known = kind.fields_by_number
        while at < end:
            if (count := count + 1) > limits.FIELDS:
                raise InvalidArgumentError(
                    f"the request has over {limits.FIELDS:,} fields. Send it in several parts."
                )
            tag, at = _varint(raw, at)
            if (wire_type := tag & 7) == _SIZED:
                size, at = _varint(raw, at)
                if is_deep and (field := known.get(tag >> 3)) and field.message_type:
                    waiting.append((field.message_type, at, min(at + size, end)))
                at += size
            elif wire_type == _VARINT:
                _, at = _varint(raw, at)
            elif wire_type in _FIXED_BYTES:
                at += _FIXED_BYTES[wire_type]
            else:
                raise DecodeError(f"it has a field of wire type {wire_type}")


def _varint(raw: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    if at < len(raw) and raw[at] < 0x80:
        return raw[at], at + 1
    value = 0
    for length, byte in enumerate(raw[at : at + 10]):
        value |= (byte & 0x7F) << 7 * length
        if byte < 0x80:
            return value, at + length + 1
    raise DecodeError("a number in it has no end")
