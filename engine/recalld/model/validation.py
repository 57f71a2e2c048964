"""What makes a memory, a time or a duration valid."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from recalld.model import limits
from recalld.model.clock import SECOND, micros
from recalld.model.deferred import vectors
from recalld.model.documents import parse_object
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import (
    ANY_LINK,
    EPISODIC,
    EVENTS,
    FIRST_SECOND,
    KINDS,
    LAST_SECOND,
    LIST_FIELDS,
    LONG_TERM,
    NAME_FIELDS,
    TIERS,
    TRUST_OF_SOURCE,
    WORKING,
)
from recalld.model.memos import memo
from recalld.v1.recalld_pb2 import Memory, Relation


def check_time(name: str, moment: Timestamp) -> int:
    seconds, nanos = moment.seconds, moment.nanos
    if not (FIRST_SECOND <= seconds <= LAST_SECOND and 0 <= nanos < 1_000_000_000):
        raise InvalidArgumentError(f"{name} is not a time between the years 1 and 9999.")
    return seconds * SECOND + nanos // 1000


def check_duration(name: str, duration: Duration) -> int:
    length = micros(duration)
    if not 0 < length <= LAST_SECOND * SECOND:
        raise InvalidArgumentError(f"{name} must be longer than zero and under 8,000 years.")
    return length


def complete(memories: Sequence[Memory]) -> None:
    """Check memories that are to be written, and fill in the defaults that need no store.

    It goes field by field, because most fields repeat from one memory of a load to the next.
    """
    for memory, labels in zip(memories, map(_labels, memories), strict=True):
        given = memory.HasField
        memory.MergeFrom(_defaults(*labels, given("confidence"), given("importance")))
        if given("observed_at"):
            check_time("observed_at", memory.observed_at)
        if given("ttl"):
            check_duration("ttl", memory.ttl)
        if given("verify"):
            limits.check_length("verify's how", memory.verify.how, limits.NOTE_LENGTH)
            check_duration("verify's every", memory.verify.every)
        if memory.relations:
            _check_relations(memory.relations)
    for field, limit in (("id", limits.NAME_LENGTH), ("text", limits.TEXT_LENGTH)):
        limits.check_length(field, max(map(attrgetter(field), memories), key=len), limit)
    for field in LIST_FIELDS:
        for names in filter(None, map(attrgetter(field), memories)):
            limits.check_range(f"the length of {field}", len(names), 0, limits.LINKS)
            limits.check_length(f"an entry of {field}", max(names, key=len), limits.NAME_LENGTH)
    for metadata in filter(None, {memory.metadata for memory in memories}):
        parse_object("metadata", metadata, limits.METADATA_LENGTH)
    _check_vectors(memories)


_labels = attrgetter(
    "kind", "source", "tier", "confidence", "importance", "parts", *NAME_FIELDS[1:]
)


@memo(1024)
def _defaults(
    kind: str, source: str, tier: str, confidence: float, importance: int, parts: int, *rest: Any
) -> Memory:
    *values, has_confidence, has_importance = rest
    names = dict(zip(NAME_FIELDS[1:], values, strict=True))
    for field, name in names.items():
        limits.check_length(field, name, limits.NAME_LENGTH)
    if names["event"]:
        limits.check_choice("event", names["event"], EVENTS)
        limits.check_choice("an event's kind", kind := kind or "event", ["event"])
        if not names["session"]:
            raise InvalidArgumentError("an event needs the session that it belongs to.")
    labels = Memory(
        kind=kind or "fact",
        source=source or "observed",
        tier=tier or (EPISODIC if kind == "event" else WORKING if names["key"] else LONG_TERM),
        confidence=confidence if has_confidence else 1.0,
        importance=importance if has_importance else 5,
        parts=parts or 1,
    )
    limits.check_choice("kind", labels.kind, KINDS)
    limits.check_choice("source", labels.source, TRUST_OF_SOURCE)
    limits.check_choice("tier", labels.tier, TIERS)
    limits.check_range("confidence", labels.confidence, 0, 1)
    limits.check_range("importance", labels.importance, 1, 10)
    limits.check_range("parts", labels.parts, 1, limits.PARTS)
    return labels


def _check_relations(relations: Sequence[Relation]) -> None:
    limits.check_range("the number of relations", len(relations), 0, limits.LINKS)
    for relation in relations:
        limits.check_name("a relation's type", relation.type)
        limits.check_name("a relation's id", relation.id)
        if relation.type in (*LIST_FIELDS, ANY_LINK):
            raise InvalidArgumentError(f'"{relation.type}" is reserved, and no type of relation.')


def _check_vectors(memories: Sequence[Memory]) -> None:
    by_shape: dict[tuple[int, int], list[bytes]] = defaultdict(list)
    for memory in memories:
        if vector := memory.vector:
            by_shape[len(vector), memory.parts].append(vector)
        elif not memory.text.strip():
            raise InvalidArgumentError("the memory is empty. Give it a text, a vector or both.")
    for shape, alike in by_shape.items():
        vectors.parse_vectors(b"".join(alike), vectors.dimension_in(*shape))
