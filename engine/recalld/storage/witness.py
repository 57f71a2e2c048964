"""Noticing that RocksDB has opened without some of its writes.

It takes a log or a manifest that is cut short for one that a crash interrupted, and says nothing.
So batches form a chain: each puts its own link and deletes the one before. The first also puts
link 0, which stays. Batches that are lost from the middle leave a link too many, and those lost
from the start leave no link 0. For those lost from the end, a file holds the last durable link.

    default   "W" link      nothing
    WITNESS                 link, then its checksum
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from recalld.model.errors import CorruptionError

LINKS = b"W"
_FILE = "WITNESS"


def link_key(link: int) -> bytes:
    return LINKS + link.to_bytes(8)


def last_link(folder: Path, stored: Iterable[bytes]) -> int:
    """Given the keys under LINKS, without it. 0 if there are none. Raises if writes are missing."""
    links = [int.from_bytes(key) for key in stored]
    last, durable = max(links, default=0), _read(folder / _FILE)
    if links and links != [0, last]:
        raise CorruptionError(
            f'the database in "{folder}" is damaged: some of its earlier writes are missing. '
            "Restore it from a backup."
        )
    if last < durable:
        raise CorruptionError(
            f'the database in "{folder}" is damaged: its last {durable - last:,} writes are '
            f"missing. Restore it from a backup, or delete {_FILE} there to go on without them."
        )
    return last


class Witness:
    """It is never synced: a file that is behind, damaged or missing only vouches for less."""

    def __init__(self, folder: Path) -> None:
        self._file = os.open(folder / _FILE, os.O_WRONLY | os.O_CREAT, 0o600)

    def note_durable(self, link: int) -> None:
        with suppress(OSError):
            os.pwrite(self._file, _record(link), 0)

    def close(self) -> None:
        os.close(self._file)


def _record(link: int) -> bytes:
    return (raw := link.to_bytes(8)) + xxhash.xxh3_64_digest(raw)


def _read(path: Path) -> int:
    with suppress(FileNotFoundError):
        raw = path.read_bytes()
        return link if raw == _record(link := int.from_bytes(raw[:8])) else 0
    return 0
