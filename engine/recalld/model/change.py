"""The unit of writing: what one request does to one team, with nothing left to decide."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import TeamState


def fingerprint(*names: str) -> bytes:
    """128 bits that stand for a tuple of names, so that no key holds a user's words."""
    framed = b"\xff".join([name.encode() for name in names])  # UTF-8 never uses that byte.
    return hashlib.blake2b(framed, digest_size=16).digest()


def identity_of(memory: Memory) -> bytes:
    return fingerprint(memory.user, memory.id)


def slot_of(memory: Memory) -> bytes:
    """What a keyed claim occupies. Empty for a memory with no key."""
    return fingerprint(memory.user, memory.task, memory.key) if memory.key else b""


class Head(NamedTuple):
    """The current version of a memory."""

    serial: int
    ordinal: int
    version: int
    slot: bytes


class Version(NamedTuple):
    """One stored version of a memory. It never changes."""

    serial: int
    memory: Memory  # Without its vector.
    vectors: bytes


class Write(NamedTuple):
    version: Version
    identity: bytes
    head: Head
    replaces: Head | None


@dataclass(frozen=True, slots=True)
class Change:
    state: TeamState  # The team once the change is applied.
    writes: Sequence[Write] = ()
    removals: Sequence[tuple[bytes, Head]] = ()  # Identities that go, with all their versions.
    result: int = 0  # What a repeat of the request is told: a serial or a count.

    def retired(self) -> list[int]:
        """The serials that stop being current."""
        replaced = [write.replaces.serial for write in self.writes if write.replaces]
        return replaced + [head.serial for _, head in self.removals]
