"""Between a store and files. The files are the client's, wherever the server is."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from recalld.client.calls import Call, Script
from recalld.client.fields import plain
from recalld.client.messages import build
from recalld.client.reports import Backup
from recalld.model.errors import ConflictError, CorruptionError, InvalidArgumentError
from recalld.storage import manifest
from recalld.storage.erasures import parse
from recalld.storage.folder import DATABASE, ERASURES, resolved, sync
from recalld.v1 import recalld_pb2 as pb

Place = str | os.PathLike[str]


def export(team: str, /, path: Place) -> Script[int]:
    """Write the team to a new .parquet or .jsonl file. Return how many memories it has."""
    from recalld.client import exports  # Arrow takes a tenth of a second to import.

    path = resolved(Path(path))
    open_writer = exports.writer_for(path)
    if path.exists():
        raise ConflictError(f'"{path}" exists. Export to a new file.')
    request, count = build(pb.ExportRequest, team=team), 0
    with _drafted(path) as draft, open_writer(draft) as write:
        while True:
            page = yield _as_it_comes("Export", request)
            write(exports.rows_of(page, is_first=not request.after))
            count, request.after = count + len(page.memories), page.next
            if not page.next:
                break
        write([exports.last_row(count)])
    return count


def import_file(
    team: str, /, path: Place, *, progress: Callable[[int, int], None] = lambda done, total: None
) -> Script[int]:
    """Take in a file that `export` wrote. Return how many of its memories were new to the team.

    `progress` is told, after each page, how many memories are done and how many the file has.
    """
    from recalld.client import exports

    count = done = total = 0
    sizes = []
    with tempfile.TemporaryFile() as spool:  # So that a file that is cut short changes nothing.
        for page in exports.pages_in(resolved(Path(path))):
            sizes.append(spool.write(page.SerializeToString()))
            total += len(page.memories)
        spool.seek(0)
        for size in sizes:
            request = build(pb.ImportRequest, team=team)
            request.page.ParseFromString(spool.read(size))
            done += len(request.page.memories)
            count += (yield _as_it_comes("Import", request)).memories
            progress(done, total)
    return count


def backup(folder: Place) -> Script[Backup]:
    """Copy the whole store, as of one moment, into a new folder. Nothing waits for it."""
    folder = resolved(Path(folder))
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ConflictError(f'"{folder}" is not empty. Back up into a new folder.')
    snapshot = yield _as_it_comes("Backup", pb.BackupRequest())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / DATABASE).mkdir(mode=0o700)
    try:
        return (yield from _copy(snapshot, folder))
    except BaseException:  # So that it can be run again.
        shutil.rmtree(folder / DATABASE, ignore_errors=True)
        for name in (ERASURES, manifest.NAME):
            (folder / name).unlink(missing_ok=True)
        raise


def _copy(snapshot: pb.BackupResponse, folder: Path) -> Script[Backup]:
    for name, size in snapshot.files.items():
        path = folder / DATABASE / Path(name).name
        yield from _download("Backup", pb.BackupRequest(id=snapshot.id, file=name), path)
        if path.stat().st_size != size:
            raise CorruptionError(f'the server\'s file "{name}" changed during the backup.')
    yield _as_it_comes("Backup", pb.BackupRequest(id=snapshot.id))
    yield from save_erasures(folder / ERASURES)
    paths = [path for path in folder.rglob("*") if path.is_file()]
    checksums = {path.relative_to(folder).as_posix(): manifest.checksum(path) for path in paths}
    manifest.write(folder, snapshot.format, snapshot.at.ToJsonString(), checksums)
    return Backup(plain(snapshot, "at"), len(paths), sum(path.stat().st_size for path in paths))


def save_erasures(path: Place) -> Script[None]:
    """Copy the erasure ledger to a file, for `recalld.restore`. It holds only hashes."""
    path = resolved(Path(path))
    earlier = set(parse(path.read_bytes(), str(path))) if path.exists() else set()
    with _drafted(path) as draft:
        yield from _download("ReadErasures", pb.ReadErasuresRequest(), draft)
        # A server that has lost its disk must not take the last copy with it.
        if earlier and not earlier.issubset(parse(draft.read_bytes(), ERASURES)):
            raise ConflictError(
                f'"{path}" has deletions that this store does not know of. Keep it for a restore, '
                "and copy to another file."
            )


@contextmanager
def _drafted(path: Path) -> Iterator[Path]:
    """A private file that takes the place of `path` once it is whole."""
    if not path.parent.is_dir():
        raise InvalidArgumentError(f'there is no folder "{path.parent}".')
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
        (draft := Path(folder) / path.name).touch(mode=0o600)
        yield draft
        sync(draft)
        draft.replace(path)
    sync(path.parent)


def _download(method: str, request: Any, path: Path) -> Script[None]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        while data := (yield _as_it_comes(method, request)).data:
            request.offset += file.write(data)


def _as_it_comes(method: str, request: Any) -> Call[Any]:
    return Call(method, request, lambda response: response)
