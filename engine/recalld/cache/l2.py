"""Query embeddings on disk, so that they outlast a restart. A damaged file is started anew."""

import logging
import sqlite3
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

import xxhash

_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = TRUNCATE;
    PRAGMA journal_size_limit = 0;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS embeddings (team BLOB, key BLOB, value BLOB, UNIQUE (team, key));
"""
_USED = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDEST = """
    DELETE FROM embeddings WHERE rowid IN (SELECT rowid FROM embeddings ORDER BY rowid LIMIT 16)
"""
_UNSAVED = 4096
_CHECKSUM = 8

log = logging.getLogger(__name__)


class EmbeddingStore:
    """Rows leave in the order of their saving, and a row that is read is saved again."""

    def __init__(self, path: Path, budget: int) -> None:
        self.budget = budget
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None  # Opened by the first text query.
        self._unsaved: deque[tuple[bytes, bytes, bytes]] = deque(maxlen=_UNSAVED)
        if not budget:
            self._discard()

    @property
    def size(self) -> int:
        with self._lock:
            return self._path.stat().st_size if self._path.exists() else 0

    def get(self, team: bytes, key: bytes) -> bytes | None:
        query = "SELECT CAST(value AS BLOB) FROM embeddings WHERE team = ? AND key = ?"
        row = self._use(lambda db: db.execute(query, (team, key)).fetchone())
        value = row[0] if row and row[0] else b""
        vector = value[_CHECKSUM:]
        return vector if value[:_CHECKSUM] == xxhash.xxh3_64_digest(key + vector) else None

    def put(self, team: bytes, key: bytes, vector: bytes) -> None:
        """It reaches the disk at the next `save`."""
        if self.budget:
            self._unsaved.append((team, key, xxhash.xxh3_64_digest(key + vector) + vector))

    def save(self) -> None:
        if self._unsaved:
            self._use(self._save)

    def delete(self, team: bytes) -> None:
        """Once it returns, no file holds the team's embeddings."""

        def delete(db: sqlite3.Connection) -> None:
            self._save(db, but=team)
            db.execute("DELETE FROM embeddings WHERE team = ?", (team,))

        if self._unsaved or self._path.exists():
            self._use(delete)

    def close(self) -> None:
        self.save()
        with self._lock:
            self._disconnect()

    def _save(self, db: sqlite3.Connection, but: bytes = b"") -> None:
        rows = [self._unsaved.popleft() for _ in range(len(self._unsaved))]
        kept = (row for row in rows if row[0] != but)
        db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", kept)
        while db.execute(_USED).fetchone()[0] > self.budget and db.execute(_DROP_OLDEST).rowcount:
            pass

    def _use[Result](self, work: Callable[[sqlite3.Connection], Result]) -> Result | None:
        if not self.budget:
            return None
        with self._lock:
            try:
                if self._connection is None:
                    self._path.touch(mode=0o600)
                    self._connection = sqlite3.connect(self._path, check_same_thread=False)
                    self._connection.executescript(_SCHEMA)
                with self._connection:
                    return work(self._connection)
            except (sqlite3.Error, OSError, UnicodeError) as error:
                log.warning("%s cannot be used, and starts anew: %s", self._path, error)
                self._discard()
                return None

    def _discard(self) -> None:
        self._disconnect()
        for suffix in ("", "-journal"):
            self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
