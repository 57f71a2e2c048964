"""Numba's cache files, with a checksum at the end of each.

Numba would run a flipped bit as machine code, and fail the import on a short file or a full disk.
pyproject.toml holds it to the release whose internals this was tested with.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import IndexDataCacheFile

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def keep_in(folder: Path, dispatcher: Any) -> None:
    # The setting is global, and the host program may have Numba code of its own.
    host_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    with suppress(RuntimeError):  # No folder is writable: compile at every start.
        dispatcher.enable_caching()
        dispatcher._cache._cache_file.__class__ = _CheckedFiles
    numba.config.CACHE_DIR = host_folder


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A damaged file counts as a missing one, so its kernel is compiled and saved again."""

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):
            super().save(key, data)

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_sound(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:  # Pickle ignores what follows its end.
            file.write(content.getvalue() + hashlib.sha256(content.getvalue()).digest())


def _is_sound(path: str) -> bool:
    with suppress(OSError):
        raw = Path(path).read_bytes()
        return hashlib.sha256(raw[:-_CHECKSUM_BYTES]).digest() == raw[-_CHECKSUM_BYTES:]
    return False
