"""RocksDB's write-ahead logs, as files."""

import os
from contextlib import suppress
from pathlib import Path

from recalld.storage.folder import sync

_LOW_BYTES = 64 << 20  # More than can be used up between a look at the disk and a sync.


def written_logs(folder: Path) -> list[Path]:
    return list(filter(_has_bytes, folder.glob("*.log")))


def is_nearly_full(folder: Path) -> bool:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize < _LOW_BYTES


def sync_logs(folder: Path) -> None:
    """RocksDB hands each batch to the system before its write returns, so this covers them all."""
    for path in (*written_logs(folder), folder):
        with suppress(FileNotFoundError):  # A log goes only once tables hold it durably.
            sync(path)


def _has_bytes(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_size > 0
    return False
