"""The ledger of what has been deleted, by which a restored backup can be made to delete it too.

It is a file of its own, so that it outlives damage to the database. Each line is a JSON object:

    team       the team's uid
    at         the time and the sequence of the change
    keys       the keys of the heads, session names and guards that went. They are hashes
    versions   [a head's key, a version] for each version that went alone
    moved_to   if the keys were only moved: the uid of the team that has them now
    dropped    true if the whole team went

A line is on disk before its change is, so the ledger can name a deletion that then failed.
"""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recalld.model.change import Change
from recalld.model.errors import CorruptionError, UnavailableError
from recalld.storage import tables
from recalld.storage.folder import sync
from recalld.v1.storage_pb2 import TeamState

_NAMED = (tables.HEADS, tables.SESSION_NAMES, tables.GUARDS)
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
        if (keys := [key.hex() for key in gone if key.startswith(_NAMED)]) or versions:
            named = [(key.hex(), version) for key, version in versions]
            self._append(change.state, keys=keys, versions=named, moved_to=moved_to.hex())

    def note_drop(self, state: TeamState) -> None:
        self._append(state, dropped=True)

    def read(self, offset: int, size: int) -> bytes:
        if (size := min(size, self.size - offset)) <= 0:
            return b""
        with self._path.open("rb") as file:
            return os.pread(file.fileno(), size, offset)

    def _append(self, state: TeamState, **what: Any) -> None:
        entry = {"team": state.uid.hex(), "at": [state.recorded, state.sequence]}
        line = json.dumps(entry | {name: value for name, value in what.items() if value}) + "\n"
        try:
            with self._lock:
                self._path.touch(mode=0o600)
                with self._path.open("ab") as file:
                    file.truncate(self.size)  # A crash or a full disk can leave half a line.
                    file.write(line.encode())
                sync(self._path)
                if not self.size:
                    sync(self._path.parent)
                self.size += len(line)
        except OSError as error:
            raise UnavailableError(f"the erasure ledger cannot be written: {error}") from error


@dataclass
class Deleted:
    keys: set[bytes] = field(default_factory=set)
    versions: set[tuple[bytes, int]] = field(default_factory=set)
    is_dropped: bool = False


def deleted_since(lines: Iterable[bytes], states: Sequence[TeamState]) -> dict[str, Deleted]:
    """By name, what has gone from these teams after the change that each is at."""
    teams = {state.uid.hex(): state for state in states}
    deleted: dict[str, Deleted] = defaultdict(Deleted)
    origins: dict[str, dict[bytes, str]] = defaultdict(dict)  # Where a team's keys were then.
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                _read_line(json.loads(line), teams, deleted, origins)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CorruptionError(f"line {number} of the erasure ledger is not an entry.") from None
    return deleted


def _read_line(
    entry: dict[str, Any],
    teams: dict[str, TeamState],
    deleted: dict[str, Deleted],
    origins: dict[str, dict[bytes, str]],
) -> None:
    state, moved_in = teams.get(entry["team"]), origins[entry["team"]]
    is_dropped, moved_to = entry.get("dropped", False), entry.get("moved_to")
    if state and not is_dropped and tuple(entry["at"]) <= (state.recorded, state.sequence):
        return

    def homes(key: bytes) -> list[str]:
        return [*([state.name] if state else []), *([moved_in[key]] if key in moved_in else [])]

    for key in moved_in if is_dropped else map(bytes.fromhex, entry.get("keys", ())):
        for home in homes(key):
            if moved_to:
                origins[moved_to][key] = home
            else:
                deleted[home].keys.add(key)
    for name, version in entry.get("versions", ()):
        for home in homes(key := bytes.fromhex(name)):
            deleted[home].versions.add((key, int(version)))
    if state and is_dropped:
        deleted[state.name].is_dropped = True


def _whole_lines(path: Path) -> int:
    """The length of the file, up to its last line break."""
    with path.open("rb") as file:
        for start in reversed(range(0, path.stat().st_size, _BLOCK)):
            if (last := os.pread(file.fileno(), _BLOCK, start).rfind(b"\n")) >= 0:
                return start + last + 1
    return 0
