"""A response as JSON. Protobuf's own mapping would quote numbers and hide a count of 0."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import orjson

from recalld.model.clock import SECOND, micros, to_datetime
from recalld.model.vectors import FLOAT
from recalld.web.from_json import DOCUMENTS

_SPARSE = ("Memory", "Notes")  # Most of their many fields are empty.

Writer = Callable[[Any], Any]


def dump(response: Any) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(_object(response), option=options)


def _object(message: Any) -> dict[str, Any]:
    document, writers = _plan(message.DESCRIPTOR)
    document = document.copy()
    for field, value in message.ListFields():
        name, write = writers[field]
        document[name] = write(value) if write else value
    if document.get("parts", 0) > 1 and "vector" in document:
        document["vector"] = document["vector"].reshape(document["parts"], -1)
    return document


@cache
def _plan(kind: Any) -> tuple[dict[str, Any], dict[Any, tuple[str, Writer | None]]]:
    """What an empty message is written as, and each field's name and writer."""
    writers = {field: (field.name, _writer(field)) for field in kind.fields}
    empty = {}
    for field, (name, write) in writers.items():
        if kind.name not in _SPARSE and not field.has_presence:
            empty[name] = write(field.default_value) if write else field.default_value
    return empty, writers


def _writer(field: Any) -> Writer | None:
    inner = field.message_type
    if inner and inner.GetOptions().map_entry:
        each = _single(inner.fields_by_name["value"]) or (lambda value: value)
        return lambda entries: {key: each(entries[key]) for key in sorted(entries)}
    write = _single(field)
    if field.is_repeated:
        return (lambda values: list(map(write, values))) if write else list
    return write


def _single(field: Any) -> Writer | None:
    if inner := field.message_type:
        return _TIMES.get(inner.full_name, _object)
    if field.name == "vector":
        return lambda raw: np.frombuffer(raw, FLOAT)
    if field.name in DOCUMENTS:
        return lambda text: orjson.Fragment(text or "{}")  # It was checked on its way in.
    if field.type == field.TYPE_BYTES:
        return lambda raw: b64encode(raw).decode()
    return None


_TIMES: dict[str, Writer] = {
    "google.protobuf.Timestamp": lambda moment: to_datetime(micros(moment)),
    "google.protobuf.Duration": lambda length: micros(length) / SECOND,
}
