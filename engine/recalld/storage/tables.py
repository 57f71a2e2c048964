"""The keys and values of a team's tables. Names are hashed, so no key holds a user's words.

    "h" (user, id)                      Head
    "k" (user, task, key)               the id that holds the key
    "d" gist ~ordinal                   the key of the Head of a memory that says this
    "o" (user) ordinal serial           Entry, for each record of a memory that has several
    "u" (user) ordinal sequence         Ruling
    "n" (user) (session)                the key of its Session
    "s" (user) (agent) ~sequence        Session
    "g" (user) (key)                    nothing: a guard that has been taken
    "m" (user) (stage, task, session)   the state in which it was last distilled
    "m" (user) (topic, task) (id)       the ordinals of a topic's members
    "p" (user) ordinal                  the queries that anchor a topic
    "z" (user, id)                      nothing: it was erased, so `load_new` leaves it out
    "c", "x"                            see `records.py`

Brackets stand for a fingerprint, and ~ for a number that is inverted so that the newest is first.
"""

import struct
from typing import NamedTuple

from recalld.model.change import fingerprint
from recalld.model.memory import LATE, OUTDATED, OUTWEIGHED, WRONG
from recalld.v1.recalld_pb2 import Memory

number = struct.Struct(">Q").pack

CHRONICLE, RULINGS, SESSION_NAMES, SESSIONS, GUARDS = b"o", b"u", b"n", b"s", b"g"
MARKS, TOPICS, TOMBSTONES = b"m", b"p", b"z"
HEADS, SLOTS, GISTS = b"h", b"k", b"d"

_HEAD = struct.Struct(">QQQqB")
_ENTRY = struct.Struct(">qqQB")
# For NumPy: the end of an entry's key, and then its value.
STORED_ENTRY = [
    ("ordinal", ">u8"),
    ("serial", ">u8"),
    ("written", ">i8"),
    ("observed", ">i8"),
    ("version", ">u8"),
    ("status", "u1"),
]
ERASED = "erased"  # The record is gone, but the one before it did not go on standing.
STATUSES = ("", LATE, OUTWEIGHED, WRONG, OUTDATED, ERASED)  # As in `recalld_kernels.chronicles`.


def inverted(value: int) -> bytes:
    return number(~value % (1 << 64))


def head_key(user: str, id: str) -> bytes:
    return HEADS + fingerprint(user, id)


def tombstone_key(head: bytes) -> bytes:
    return TOMBSTONES + head.removeprefix(HEADS)


def slot_key(memory: Memory) -> bytes:
    """What a keyed claim occupies. Empty for a memory with no key."""
    return SLOTS + fingerprint(memory.user, memory.task, memory.key) if memory.key else b""


def owned(table: bytes, user: str | None) -> bytes:
    """The start of one user's keys, or with None of everyone's."""
    return table if user is None else table + fingerprint(user)


def about(table: bytes, memory: Memory) -> bytes:
    """The start of one memory's keys."""
    return owned(table, memory.user) + number(memory.ordinal)


class Head(NamedTuple):
    """Where a memory stands."""

    serial: int  # Of its current record.
    ordinal: int
    versions: int  # The highest number given to any.
    seen: int  # When the current version was last observed, its repeats included.
    slot: bytes
    gist: bytes  # Empty if nothing can be a repeat of it.

    @property
    def is_first(self) -> bool:
        """Whether its record is the only one that it has ever had."""
        return self.versions == 1 and self.serial == self.ordinal

    def encode(self) -> bytes:
        return _HEAD.pack(*self[:4], len(self.slot)) + self.slot + self.gist

    @classmethod
    def decode(cls, value: bytes) -> Head:
        *numbers, slot_length = _HEAD.unpack_from(value)
        keys = value[_HEAD.size :]
        return cls._make((*numbers, keys[:slot_length], keys[slot_length:]))


class Entry(NamedTuple):
    """As much of a record as time travel needs."""

    serial: int
    written: int
    observed: int
    version: int
    status: str

    def encode(self) -> bytes:
        return _ENTRY.pack(*self[1:4], STATUSES.index(self.status))

    @classmethod
    def decode(cls, key: bytes, value: bytes) -> Entry:
        written, observed, version, status = _ENTRY.unpack(value)
        return cls(int.from_bytes(key[-8:]), written, observed, version, STATUSES[status])
