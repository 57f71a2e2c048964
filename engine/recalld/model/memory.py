"""What makes a memory valid, and what its fields mean for its score."""

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from recalld.model import limits
from recalld.model.clock import DAY, micros
from recalld.model.documents import parse_object
from recalld.model.errors import InvalidArgumentError
from recalld.model.vectors import FLOAT, parse_vectors
from recalld.v1.recalld_pb2 import Memory

# Each kind's default (half-life, floor). Constraints have none: they never decay.
DECAY_OF_KIND = {
    "fact": (180 * DAY, 0.9),
    "preference": (365 * DAY, 0.9),
    "event": (30 * DAY, 0.85),
    "summary": (90 * DAY, 0.9),
}
KINDS = (*DECAY_OF_KIND, "constraint")
TRUST_OF_SOURCE = {"verified": 1.0, "observed": 1.0, "inferred": 0.95, "synthetic": 0.9}
TIERS = ("working", "episodic", "long_term")  # The first gets the longest codes.
NAME_FIELDS = ("id", "user", "task", "agent", "session", "key", "outcome")
LIST_FIELDS = ("evidence", "entities")

# The years 1 to 9999, as protobuf and Python define their times.
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799


def trust(memory: Memory) -> float:
    return TRUST_OF_SOURCE[memory.source] * (0.8 + 0.2 * memory.confidence)


def dimension_of(memory: Memory) -> int:
    return len(memory.vector) // FLOAT.itemsize // memory.parts


def check_time(name: str, moment: Timestamp) -> int:
    if not (_FIRST_SECOND <= moment.seconds <= _LAST_SECOND and 0 <= moment.nanos < 10**9):
        raise InvalidArgumentError(f"{name} is not a time between the years 1 and 9999.")
    return micros(moment)


def check_duration(name: str, duration: Duration) -> int:
    if micros(duration) <= 0 or duration.seconds > _LAST_SECOND:
        raise InvalidArgumentError(f"{name} must be longer than zero and under 8,000 years.")
    return micros(duration)


def complete(memory: Memory) -> None:
    """Check a memory that is to be written, and fill in the defaults that need no store."""
    text, vector = memory.text, memory.vector
    if not vector and not text.strip():
        raise InvalidArgumentError("the memory is empty. Give it a text, a vector or both.")
    limits.check_length("text", text, limits.TEXT_LENGTH)
    if vector:
        memory.parts = parts = memory.parts or 1
        limits.check_range("parts", parts, 1, limits.PARTS)
        parse_vectors(vector, parts)
    _check_names(memory)
    _complete_labels(memory)
    if metadata := memory.metadata:
        parse_object("metadata", metadata, limits.METADATA_LENGTH)
    if memory.HasField("observed_at"):
        check_time("observed_at", memory.observed_at)
    if memory.HasField("ttl"):
        check_duration("ttl", memory.ttl)


def _check_names(memory: Memory) -> None:
    for field in NAME_FIELDS:
        limits.check_length(field, getattr(memory, field), limits.NAME_LENGTH)
    for field in LIST_FIELDS:
        if names := getattr(memory, field):
            limits.check_range(f"the length of {field}", len(names), 0, limits.LINKS)
            limits.check_length(f"an entry of {field}", max(names, key=len), limits.NAME_LENGTH)


def _complete_labels(memory: Memory) -> None:
    memory.kind = kind = memory.kind or "fact"
    memory.source = source = memory.source or "observed"
    memory.tier = tier = memory.tier or (
        "episodic" if kind == "event" else "working" if memory.key else "long_term"
    )
    limits.check_choice("kind", kind, KINDS)
    limits.check_choice("source", source, TRUST_OF_SOURCE)
    limits.check_choice("tier", tier, TIERS)
    if memory.HasField("confidence"):
        limits.check_range("confidence", memory.confidence, 0, 1)
    else:
        memory.confidence = 1.0
    if memory.HasField("importance"):
        limits.check_range("importance", memory.importance, 1, 10)
    else:
        memory.importance = 5
