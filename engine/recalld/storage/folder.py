"""The data folder: its lock, its format version and what it holds."""

import os
from pathlib import Path

from recalld.model.errors import ConflictError, CorruptionError
from recalld.storage.private import PrivateFolder

FORMAT = 1
DATABASE, ERASURES = "rocksdb", "erasures.jsonl"


def holds_store(path: Path) -> bool:
    return (resolved(path) / "FORMAT").exists()


def resolved(path: Path) -> Path:
    # Path.expanduser raises for a folder that is really named "~x".
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


class DataFolder:
    """Holds the folder for this process. A folder that is refused is left untouched."""

    def __init__(self, path: Path, cluster: str = "") -> None:
        import filelock  # A client needs only the rest of this module.

        self.path = path = resolved(path)
        self.database = path / DATABASE
        self.segments = path / "segments"
        self.erasures = path / ERASURES
        self.snapshots = path / "snapshots"
        self.embeddings = path / "embeddings.sqlite"
        self._format_file = path / "FORMAT"
        self._draft = path / "FORMAT.new"  # Marks a store whose creation has begun.
        self._cluster_file = path / "CLUSTER"  # Marks a cache, whose teams may be deleted.

        self._check_format()
        self._check_cluster(cluster)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # RocksDB has a lock too, but rocksdict rewrites its settings file before asking for it.
        self._lock = filelock.FileLock(path / "LOCK", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            if (holder := PrivateFolder(path).holder()) and holder.pid != os.getpid():
                raise ConflictError(
                    f'"{path}" is already open, in the private server of `recalld mcp`. '
                    + holder.way_out
                ) from None
            raise ConflictError(
                f'"{path}" is already open, and one process owns a store at a time. If that is '
                "`recalld serve`, give --server in place of --data, or use recalld.connect(...). "
                "If not, run `recalld serve` on the folder to share it."
            ) from None
        self.is_new = not self._format_file.exists()
        if self.is_new:
            self._draft.write_text(f"{FORMAT}\n")
            sync(self._draft)
            if cluster:
                self._cluster_file.write_text(f"{cluster}\n")
                sync(self._cluster_file)
            for folder in (self.database, self.segments):
                folder.mkdir(mode=0o700, exist_ok=True)

    def mark_created(self) -> None:
        """From here on, a missing database is damage and not a new store."""
        self._draft.rename(self._format_file)
        sync(self.path)
        sync(self.path.parent)

    def release(self) -> None:
        self._lock.release()

    def _check_cluster(self, cluster: str) -> None:
        found = self._cluster_file.read_text().strip() if self._cluster_file.exists() else ""
        if found and found != cluster:
            whose = "another cluster" if cluster else "a cluster, and not a store"
            raise ConflictError(f'"{self.path}" is the cache of a node of {whose}.')
        if cluster and not found and self._format_file.exists():
            raise ConflictError(
                f'"{self.path}" holds a store, and a node needs a folder of its own. '
                "`recalld cluster adopt` copies a store into a cluster."
            )

    def _check_format(self) -> None:
        if not self._format_file.exists():
            if not self._draft.exists() and (self.database.exists() or self.segments.exists()):
                raise ConflictError(
                    f'"{self.path}" has a rocksdb or segments folder but no FORMAT file, so it is '
                    "not a recalld store. Choose another folder."
                )
            return
        try:
            found = int(self._format_file.read_bytes())
        except ValueError:
            raise CorruptionError(f'"{self._format_file}" does not hold a version.') from None
        if found > FORMAT:
            raise ConflictError(
                f'"{self.path}" has format {found}, and this recalld reads up to {FORMAT}. '
                "Upgrade recalld."
            )


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
