"""Consistent copies of the database, held open for a backup to read at its own pace.

Their files are unlinked at once, so nothing is left by a crash, and nothing waits for a reader.
"""

import os
import shutil
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import BinaryIO

from recalld.model.errors import ConflictError, InvalidArgumentError, UnavailableError
from recalld.storage.database import Database
from recalld.storage.folder import DataFolder

_MOST = 4
_PATIENCE = 600.0  # Seconds without a read. Until then, a snapshot keeps replaced tables on disk.


@dataclass
class _Snapshot:
    files: dict[str, BinaryIO]
    closer: ExitStack
    used: float


class Snapshots:
    def __init__(self, database: Database, folder: DataFolder) -> None:
        self._database, self._path = database, folder.snapshots
        self._open: dict[str, _Snapshot] = {}
        self._lock = threading.Lock()
        shutil.rmtree(self._path, ignore_errors=True)

    def begin(self) -> tuple[str, dict[str, int]]:
        """Its id, and the size of each of its files."""
        with self._lock, ExitStack() as stack:
            if len(self._open) == _MOST:  # The longest unread gives way: its client may be gone.
                self._open.pop(min(self._open, key=lambda id: self._open[id].used)).closer.close()
            try:
                self._database.checkpoint(self._path)
                files: dict[str, BinaryIO] = {
                    path.name: stack.enter_context(path.open("rb")) for path in self._path.iterdir()
                }
            except OSError as error:
                raise UnavailableError(f"a snapshot cannot be made: {error}") from error
            finally:
                shutil.rmtree(self._path, ignore_errors=True)
            self._open[id := os.urandom(16).hex()] = _Snapshot(
                files, stack.pop_all(), time.monotonic()
            )
            return id, {name: os.fstat(file.fileno()).st_size for name, file in files.items()}

    def read(self, id: str, name: str, offset: int, size: int) -> bytes:
        with self._lock:
            if (snapshot := self._open.get(id)) is None:
                raise ConflictError("the backup's snapshot is gone. Begin another.")
            if name not in snapshot.files:
                raise InvalidArgumentError(f'the snapshot has no file "{name[:80]}".')
            snapshot.used = time.monotonic()
            return os.pread(snapshot.files[name].fileno(), size, offset)

    def end(self, id: str) -> None:
        with self._lock:
            if snapshot := self._open.pop(id, None):
                snapshot.closer.close()

    def end_abandoned(self) -> None:
        for id, snapshot in self._open.copy().items():
            if time.monotonic() - snapshot.used > _PATIENCE:
                self.end(id)

    def close(self) -> None:
        for id in list(self._open):
            self.end(id)
