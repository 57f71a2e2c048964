"""Segment files. They only save time and memory: a missing or damaged one is rebuilt.

A file is one NumPy record whose fields are the columns, and is mapped rather than read. Its name
is `<layout>-<language>-<shard>-<shards>-<checksum>.npy`, with 0 of 0 shards for the tail.
"""

import hashlib
import logging
import re
from pathlib import Path

import numpy as np
import Stemmer
import xxhash

from recalld.index.segment import Segment, to_bitmap
from recalld_kernels.layout import Columns

# Raise the number with any change to what the columns mean, or to how texts become words.
_LAYOUT = f"v7s{Stemmer.version().replace('.', '')}"
_STORED = Columns._fields[:-1]  # All but `live`, which comes from the ledger.
_ALIGNMENT = 64
_SMALL = 8 << 20  # Smaller files are read, because each mapping holds a file descriptor.

log = logging.getLogger(__name__)


def save(folder: Path, language: str, columns: Columns, shard: tuple[int, int]) -> Segment:
    """Write the columns, and return them mapped from the file."""
    return _mapped(write(folder, language, columns, shard), shard)


def write(folder: Path, language: str, columns: Columns, shard: tuple[int, int] = (0, 0)) -> Path:
    arrays = columns[: len(_STORED)]
    ends = np.cumsum([array.nbytes + -array.nbytes % _ALIGNMENT for array in arrays]).tolist()
    record = np.dtype(
        {
            "names": _STORED,
            "formats": [np.dtype((array.dtype, array.shape)) for array in arrays],
            "offsets": [0, *ends[:-1]],
            "itemsize": ends[-1],
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / "draft"
    try:
        with draft.open("wb") as file:
            header = {"descr": record.descr, "fortran_order": False, "shape": ()}
            np.lib.format.write_array_header_1_0(file, header)
            for array in arrays:
                file.write(array.view(np.uint8).data)
                file.write(bytes(-array.nbytes % _ALIGNMENT))
        name = f"{_LAYOUT}-{language}-{shard[0]}-{shard[1]}-{checksum(draft)}.npy"
        return draft.rename(folder / name)
    finally:
        draft.unlink(missing_ok=True)


def load(folder: Path, language: str) -> tuple[list[Segment], int]:
    """The files that fit, with every row live; and how many were damaged. The rest are deleted."""
    segments, damaged = [], 0
    for path in list(folder.glob("*")):
        name = re.fullmatch(rf"{_LAYOUT}-{language}-(\d+)-(\d+)-\w+\.npy", path.name)
        if not is_sound(path):
            damaged += 1
            log.warning("%s is damaged; its rows will be indexed again", path)
        elif not name:
            log.info("%s is of another version or language; its rows will be indexed again", path)
        else:
            segments.append(_mapped(path, (int(name[1]), int(name[2]))))
            continue
        path.unlink()
    return segments, damaged


def is_sound(path: Path) -> bool:
    try:
        return path.stem.endswith(f"-{checksum(path)}")
    except FileNotFoundError:
        return False


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _mapped(path: Path, shard: tuple[int, int]) -> Segment:
    record = np.asarray(np.load(path, mmap_mode="r" if path.stat().st_size > _SMALL else None))
    live = to_bitmap(np.ones(len(record["rows"]), np.bool_))
    columns = Columns._make([*(record[name] for name in _STORED), live])
    return Segment.of(columns, shard if shard[1] else None, path)


def heap_bytes(segment: Segment) -> int:
    """What it takes of RAM that the kernel cannot take back."""
    size = segment.total_bytes
    return 0 if segment.path and size > _SMALL else size
