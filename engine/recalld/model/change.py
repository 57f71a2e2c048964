"""The unit of writing: what one request does to one team, with nothing left to decide."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import TeamState


def fingerprint(*names: str) -> bytes:
    """128 bits that stand for a tuple of names, so that no key holds a user's words."""
    return digest(b"\xff".join([name.encode() for name in names]))  # UTF-8 never uses that byte.


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


class Version(NamedTuple):
    """One stored record of a memory. It never changes: new notes make a new record."""

    serial: int
    memory: Memory  # Without its vector.
    vectors: bytes


Result = tuple[int, ...]  # What a repeat of the request is told: serials, counts and codes.


@dataclass(slots=True)
class Change:
    state: TeamState  # The team once the change is applied.
    stored: list[Version] = field(default_factory=list)
    shown: list[Version] = field(default_factory=list)  # Those of `stored` that become current.
    retired: list[int] = field(default_factory=list)  # Serials that stop being current.
    deleted: list[int] = field(default_factory=list)  # Serials whose records go.
    entries: dict[bytes, bytes | None] = field(default_factory=dict)  # In tables. None deletes.
    other_vectors: dict[int, bytes] = field(default_factory=dict)  # Of a reembedding, by serial.
    clears_other: bool = False
    result: Result = ()
