"""Terms: (field, value) pairs as bytes that sort as the values do.

    term = field prefix, type tag, value

So any comparison in a filter is one range of terms, and values of different types never compare.
"""

import hashlib
import json
import math
import struct
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from recalld.model.clock import micros
from recalld.model.limits import ORDERED_BYTES
from recalld.model.memory import LIST_FIELDS, NAME_FIELDS, RETRACTED
from recalld.model.memos import memo
from recalld.v1.recalld_pb2 import Memory, Notes

NULL, BOOLEAN, NUMBER, STRING, TIME, CONTAINER = (bytes([tag]) for tag in range(6))
END = b"\xff"  # Sorts after every tag.

STRING_FIELDS = (*NAME_FIELDS, "kind", "source", "tier")
NUMBER_FIELDS = ("confidence", "importance", "sequence", "version")
TIME_FIELDS = ("observed_at", "recorded_at")
PREFIXES = {field.name: bytes([field.number]) for field in Memory.DESCRIPTOR.fields}
EXPIRY = PREFIXES["ttl"]
DUE = PREFIXES["verify"]
DISPUTED, UNDERMINED = PREFIXES["notes"] + b"d", PREFIXES["notes"] + b"u"
FURTHER_PART = PREFIXES["parts"]  # The one term of rows after a memory's first.

_DOUBLE, _BITS = struct.Struct(">d"), struct.Struct(">Q")
_SIGN = 1 << 63


def _hash(data: bytes, size: int) -> bytes:
    return hashlib.blake2b(data, digest_size=size).digest()


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # JSON escapes can spell half a pair.


def path_prefix(path: str, parent: bytes = PREFIXES["metadata"]) -> bytes:
    """Hashed a step at a time, so that a long key is not read again for all that it holds."""
    for step in _utf8(path).split(b"."):
        parent = parent[:1] + _hash(parent + b"." + step, 8)
    return parent


def string_key(text: str) -> bytes:
    data = _utf8(text)
    if len(data) > ORDERED_BYTES:
        return STRING + data[:ORDERED_BYTES] + _hash(data, 16)
    return STRING + data


def name_key(name: str) -> bytes:
    """A memory's own fields count as missing when they are empty."""
    return string_key(name) if name else NULL


def time_key(microseconds: int) -> bytes:
    return TIME + _BITS.pack(microseconds + _SIGN)


def number_key(number: float) -> bytes:
    """The nearest double at or below the number, then what an integer has beyond that."""
    below = float(max(min(number, sys.float_info.max), -sys.float_info.max)) + 0.0  # Never -0.
    if below > number:
        below = math.nextafter(below, -math.inf)
    (bits,) = _BITS.unpack(_DOUBLE.pack(below))
    key = NUMBER + _BITS.pack(bits ^ (2 * _SIGN - 1 if bits & _SIGN else _SIGN))
    if below == number:
        return key
    if abs(number) > sys.float_info.max:
        return key + _hash(str(number).encode(), 16)
    rest = int(number) - int(below)
    size = (rest.bit_length() + 7) // 8
    return key + bytes([size]) + rest.to_bytes(size)


def value_key(value: Any) -> bytes:
    """The key of any JSON value."""
    if isinstance(value, str):
        return string_key(value)
    if isinstance(value, bool):
        return BOOLEAN + bytes([value])
    if isinstance(value, int | float):
        return number_key(value)
    if value is None:
        return NULL
    if isinstance(value, dict):
        items = [string_key(name) + b"\xff" + value_key(value[name]) for name in sorted(value)]
    else:
        items = [value_key(item) for item in value]
    framed = b"".join(bytes([len(item)]) + item for item in items)
    return CONTAINER + _hash(bytes([isinstance(value, dict)]) + framed, 16)


def _path_terms(prefix: bytes, value: Any, by_position: bool) -> Iterator[bytes]:
    yield prefix + value_key(value)
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _path_terms(path_prefix(name, prefix), child, by_position)
    elif isinstance(value, list):
        for position, item in enumerate(value):
            if by_position:
                yield from _path_terms(path_prefix(str(position), prefix), item, by_position)
            elif isinstance(item, list):  # MongoDB looks only one level into a list.
                yield prefix + value_key(item)
            else:
                yield from _path_terms(prefix, item, by_position)


def _metadata_terms(metadata: str) -> set[bytes]:
    document = json.loads(metadata) if metadata else {}
    return {
        term
        for by_position in ((False, True) if "[" in metadata else (False,))
        for name, value in document.items()
        for term in _path_terms(path_prefix(name), value, by_position)
    }


def relation_term(target: str, type: str = "") -> bytes:
    """Without the type, the start of the terms of every type."""
    start = PREFIXES["relations"] + _hash(_utf8(target), 16)
    return start + string_key(type) if type else start


def _note_terms(notes: Notes) -> Iterator[bytes]:
    if notes.status in RETRACTED:
        yield EXPIRY + TIME  # Before all times: hidden from reads, but there for `forget` to find.
    elif notes.HasField("expires_at"):
        yield EXPIRY + time_key(micros(notes.expires_at))
    if notes.HasField("due_at"):
        yield DUE + time_key(micros(notes.due_at))
    if notes.rival_serials:
        yield DISPUTED
    if notes.undermined_by:
        yield UNDERMINED


def _list_terms(prefix: bytes, names: Sequence[str]) -> set[bytes]:
    keys = [*map(string_key, names), value_key(names)] if names else [NULL]
    return {prefix + key for key in keys}


_SCALAR_KEYS: dict[str, Callable[[Any], bytes]] = {
    **dict.fromkeys(STRING_FIELDS, name_key),
    **dict.fromkeys(NUMBER_FIELDS, number_key),
    "pinned": value_key,
}
# These mostly repeat from one memory to the next, so their terms are made once for each mix.
_SHARED_FIELDS = [field for field in _SCALAR_KEYS if field != "id"]
_shared_values = attrgetter(*_SHARED_FIELDS)


@memo(4096)
def _scalar_term(field: str, value: Any) -> bytes:
    return PREFIXES[field] + _SCALAR_KEYS[field](value)


def postings_of(memories: Sequence[Memory]) -> dict[bytes, list[int]]:
    """Each term's rows, where a memory has `parts` consecutive rows."""
    postings: dict[bytes, list[int]] = defaultdict(list)
    by_mix: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    by_metadata: dict[str, list[int]] = defaultdict(list)
    id_prefix, observed_prefix = PREFIXES["id"], PREFIXES["observed_at"]
    end = 0
    for memory in memories:
        rows = range(end, end := end + memory.parts)
        recorded = micros(memory.recorded_at)
        evidence, entities = memory.evidence[:], memory.entities[:]
        by_mix[_shared_values(memory), recorded, tuple(evidence), tuple(entities)] += rows
        by_metadata[memory.metadata] += rows
        postings[id_prefix + string_key(memory.id)] += rows
        postings[observed_prefix + time_key(micros(memory.observed_at))] += rows
        if memory.HasField("notes"):
            for term in _note_terms(memory.notes):
                postings[term] += rows
        if memory.relations:
            for term in {relation_term(link.id, link.type) for link in memory.relations}:
                postings[term] += rows
        if len(rows) > 1:
            postings[FURTHER_PART] += rows[1:]
    for (values, recorded, *lists), mix_rows in by_mix.items():
        terms = [PREFIXES["recorded_at"] + time_key(recorded)]
        terms += map(_scalar_term, _SHARED_FIELDS, values, strict=True)
        for field, names in zip(LIST_FIELDS, lists, strict=True):
            terms += _list_terms(PREFIXES[field], names)
        for term in terms:
            postings[term] += mix_rows
    for metadata, metadata_rows in by_metadata.items():
        for term in _metadata_terms(metadata):
            postings[term] += metadata_rows
    return postings
