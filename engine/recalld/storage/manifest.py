"""BACKUP.json, which is written last and says what a whole backup holds."""

import hashlib
import json
from pathlib import Path
from typing import Any

from recalld.model.errors import ConflictError, CorruptionError, InvalidArgumentError
from recalld.storage.folder import FORMAT, sync

NAME = "BACKUP.json"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write(folder: Path, format: int, at: str, checksums: dict[str, str]) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)
    (folder / NAME).write_text(
        json.dumps({"format": format, "at": at, "files": checksums}, indent=1)
    )
    for path in (folder / NAME, folder, folder.parent):
        sync(path)


def read(folder: Path) -> tuple[int, dict[str, str]]:
    """The format, and the checksum of each file by its path inside the backup."""
    if not (folder / NAME).is_file():
        raise InvalidArgumentError(
            f'"{folder}" has no {NAME}: it is no backup, or an unfinished one.'
        )
    try:
        manifest: dict[str, Any] = json.loads((folder / NAME).read_bytes())
        format, files = int(manifest["format"]), dict(manifest["files"])
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise CorruptionError(f'"{folder / NAME}" is damaged: {error!r}') from None
    if format > FORMAT:
        raise ConflictError(f"the backup has format {format}; this recalld reads up to {FORMAT}.")
    for name in files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise CorruptionError(f'"{folder / NAME}" names a file outside the backup.')
    return format, files
