"""The values of a memory's fields, and what they mean."""

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from recalld.model.clock import DAY, SECOND, micros, set_micros
from recalld.model.deferred import vectors
from recalld.v1.recalld_pb2 import Memory

# Each kind's default (half-life, floor). Constraints have none: they never decay.
DECAY_OF_KIND = {
    "fact": (365 * DAY, 0.9),
    "preference": (365 * DAY, 0.9),
    "event": (30 * DAY, 0.98),
    "summary": (180 * DAY, 0.95),
}
KINDS = (*DECAY_OF_KIND, "constraint")
TRUST_OF_SOURCE = {"verified": 1.0, "observed": 1.0, "inferred": 0.95, "synthetic": 0.9}
# The first gets the longest codes.
TIERS = WORKING, EPISODIC, LONG_TERM, ARCHIVE = "working", "episodic", "long_term", "archive"
NAME_FIELDS = ("id", "user", "task", "agent", "session", "key", "outcome", "event")
LIST_FIELDS = ("evidence", "entities")
EVENTS = ("decision", "constraint", "failure", "checkpoint", "observation", "action", "reward")
ANY_LINK = "*"
# What the lifecycle makes says so in its metadata. These kinds quote their sources and need none
# kept, so they go with any that is forgotten.
MADE_BY = "made_by"
QUOTING = ("digest", "summary", "topic")

# The statuses that are stored. Reads work out the others.
LATE, OUTWEIGHED, WRONG, OUTDATED = "late", "outweighed", "wrong", "outdated"
RETRACTED = (WRONG, OUTDATED)

# The years 1 to 9999, as protobuf and Python define their times.
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799


def trust(memory: Memory) -> float:
    return TRUST_OF_SOURCE[memory.source] * (0.8 + 0.2 * memory.confidence)


def is_live(memory: Memory, now: int) -> bool:
    """Neither retracted nor expired."""
    notes = memory.notes
    is_expired = notes.HasField("expires_at") and micros(notes.expires_at) <= now
    return not is_expired and notes.status not in RETRACTED


def is_comparable(memory: Memory) -> bool:
    """Whether it can be in tension. A key has one version, and two events can both be true."""
    return not memory.key and memory.kind != "event"


def home_of(memory: Memory) -> str:
    """The tier that it was written to."""
    return memory.notes.moved.home or memory.tier


def bring_home(memory: Memory) -> None:
    if memory.notes.HasField("moved"):
        memory.tier = home_of(memory)
        memory.notes.ClearField("moved")


def set_later(target: Timestamp, start: int, duration: Duration) -> None:
    set_micros(target, min(start + micros(duration), LAST_SECOND * SECOND))


def set_parts(memory: Memory, raw: bytes, dimension: int) -> None:
    """A record keeps the count that it was written with, and another model may need another."""
    memory.parts = len(raw) // (dimension * vectors.FLOAT.itemsize)


def dimension_of(memory: Memory) -> int:
    return len(memory.vector) // vectors.FLOAT.itemsize // memory.parts
