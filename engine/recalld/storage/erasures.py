"""The ledger of what has been deleted, by which a restored backup can be made to delete it too.

It is a file of its own, so that it outlives damage to the database. Each line is a JSON object:

    team       the team's uid
    at         the time and the sequence of the change
    keys       the keys of the heads, session names and guards that went. They are hashes
    versions   [a head's key, a version] for each version that went alone
    erased     true if those memories were erased, and so are not to be imported again
    moved_to   if the keys were only moved: the uid of the team that has them now
    dropped    true if the whole team went
    revoked    the id of an API key. Such a line has an empty team

A deletion's line is on disk before its change is, so the ledger can name one that then failed.
"""

import codecs
import json
import operator
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from recalld.model.change import Change
from recalld.model.clock import micros
from recalld.model.errors import CorruptionError, UnavailableError
from recalld.storage import tables
from recalld.storage.folder import sync
from recalld.v1.recalld_pb2 import ApiKey
from recalld.v1.storage_pb2 import TeamState

NAMED = (tables.HEADS, tables.SESSION_NAMES, tables.GUARDS)
_BLOCK = 1 << 16


class ErasureLedger:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self.size = _whole_lines(path) if path.exists() else 0

    def note_removals(
        self, change: Change, versions: Sequence[tuple[bytes, int]] = (), moved_to: bytes = b""
    ) -> None:
        gone = [key for key, value in change.entries.items() if value is None]
        if (keys := tuple(key for key in gone if key.startswith(NAMED))) or versions:
            erased = any(key.startswith(tables.TOMBSTONES) for key in change.entries)
            place = _place(change.state)
            self._append(Deletion(*place, keys, tuple(versions), moved_to, erased=erased))

    def note_drop(self, state: TeamState) -> None:
        self._append(Deletion(*_place(state), dropped=True))

    def note_revocation(self, key: ApiKey) -> None:
        self._append(Deletion(b"", (micros(key.revoked_at), 0), revoked=key.id))

    def read(self, offset: int, size: int) -> bytes:
        if (size := min(size, self.size - offset)) <= 0:
            return b""
        with self._path.open("rb") as file:
            return os.pread(file.fileno(), size, offset)

    def _append(self, deletion: Deletion) -> None:
        line = deletion.line()
        try:
            with self._lock:
                self._path.touch(mode=0o600)
                with self._path.open("ab") as file:
                    file.truncate(self.size)  # A crash or a full disk can leave half a line.
                    file.write(line)
                sync(self._path)
                if not self.size:
                    sync(self._path.parent)
                self.size += len(line)
        except OSError as error:
            raise UnavailableError(f"the erasure ledger cannot be written: {error}") from error


class Deletion(NamedTuple):
    """A line of the ledger."""

    team: bytes
    at: tuple[int, int]
    keys: tuple[bytes, ...] = ()
    versions: tuple[tuple[bytes, int], ...] = ()
    moved_to: bytes = b""
    dropped: bool = False
    revoked: str = ""
    erased: bool = False

    def line(self) -> bytes:
        optional = {
            "keys": [key.hex() for key in self.keys],
            "versions": [(key.hex(), version) for key, version in self.versions],
            "moved_to": self.moved_to.hex(),
            "dropped": self.dropped,
            "revoked": self.revoked,
            "erased": self.erased,
        }
        given = {name: value for name, value in optional.items() if value}
        return json.dumps({"team": self.team.hex(), "at": self.at} | given).encode() + b"\n"


def parse(raw: bytes, name: str) -> list[Deletion]:
    """A line that is not understood is refused: to skip it would bring back what it deleted."""
    deletions = []
    for number, line in enumerate(raw.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        try:
            if line.strip():
                deletions.append(_deletion(**json.loads(line)))
        except ValueError, TypeError:
            raise CorruptionError(
                f'line {number} of "{name}" is not an entry of an erasure ledger, as '
                "`recalld erasures` writes it."
            ) from None
    return deletions


def _deletion(
    *,
    team: str,
    at: Sequence[int],
    keys: Sequence[str] = (),
    versions: Sequence[tuple[str, int]] = (),
    moved_to: str = "",
    dropped: bool = False,
    revoked: str = "",
    erased: bool = False,
) -> Deletion:
    recorded, sequence = map(operator.index, at)
    whole = tuple(map(bytes.fromhex, keys))
    parts = tuple((bytes.fromhex(key), operator.index(version)) for key, version in versions)
    named = [*whole, *(key for key, _ in parts)]
    key_id = bytes.fromhex(revoked).hex()
    if not (named or dropped is True or key_id) or not all(key.startswith(NAMED) for key in named):
        raise ValueError
    uid, target = bytes.fromhex(team), bytes.fromhex(moved_to)
    return Deletion(uid, (recorded, sequence), whole, parts, target, dropped, key_id, bool(erased))


@dataclass
class Deleted:
    keys: set[bytes] = field(default_factory=set)
    versions: set[tuple[bytes, int]] = field(default_factory=set)
    moved: set[bytes] = field(default_factory=set)  # Keys that went to another team.
    erased: set[bytes] = field(default_factory=set)  # Those of the keys that were.
    is_dropped: bool = False


def deleted_since(ledger: Iterable[Deletion], states: Sequence[TeamState]) -> dict[str, Deleted]:
    """By name, what has gone from these teams after the change that each is at."""
    teams = {state.uid: state for state in states}
    deleted: dict[str, Deleted] = defaultdict(Deleted)
    origins: dict[bytes, dict[bytes, set[str]]] = defaultdict(dict)  # Where its keys were then.
    for entry in ledger:
        state, moved_in = teams.get(entry.team), origins[entry.team]
        if state and not entry.dropped and entry.at <= _place(state)[1]:
            continue
        own = {state.name} if state else set()
        for key in list(moved_in) if entry.dropped else entry.keys:
            homes = own | moved_in.pop(key, set())
            if entry.moved_to:
                origins[entry.moved_to][key] = homes
            for home in homes:
                (deleted[home].moved if entry.moved_to else deleted[home].keys).add(key)
                if entry.erased:
                    deleted[home].erased.add(key)
        for key, version in entry.versions:
            for home in own | moved_in.get(key, set()):
                deleted[home].versions.add((key, version))
        if state and entry.dropped:
            deleted[state.name].is_dropped = True
    return deleted


def _place(state: TeamState) -> tuple[bytes, tuple[int, int]]:
    return state.uid, (state.recorded, state.sequence)


def _whole_lines(path: Path) -> int:
    """The length of the file, up to its last line break."""
    with path.open("rb") as file:
        for start in reversed(range(0, path.stat().st_size, _BLOCK)):
            if (last := os.pread(file.fileno(), _BLOCK, start).rfind(b"\n")) >= 0:
                return start + last + 1
    return 0
