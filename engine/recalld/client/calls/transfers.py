"""Between a store and files. The files are the client's, wherever the server is."""

import os
import tempfile
from pathlib import Path
from typing import Any

from recalld.client.calls import Call, Script
from recalld.client.fields import plain
from recalld.client.messages import build
from recalld.client.reports import Backup
from recalld.model.errors import ConflictError, CorruptionError
from recalld.storage import manifest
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
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}-") as draft:
        with open_writer(draft.name) as write:
            while True:
                page = yield _as_it_comes("Export", request)
                write(exports.rows_of(page, is_first=not request.after))
                count, request.after = count + len(page.memories), page.next
                if not page.next:
                    break
            write([exports.last_row(count)])
        sync(Path(draft.name))
        os.link(draft.name, path)
    return count


def import_file(team: str, /, path: Place) -> Script[int]:
    """Take in a file that `export` wrote. Return how many of its memories were new to the team."""
    from recalld.client import exports

    for _ in exports.pages_in(Path(path)):  # So that a file that is cut short changes nothing.
        pass
    count = 0
    for page in exports.pages_in(Path(path)):
        count += (
            yield _as_it_comes("Import", build(pb.ImportRequest, team=team, page=page))
        ).memories
    return count


def backup(folder: Place) -> Script[Backup]:
    folder = resolved(Path(folder))
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ConflictError(f'"{folder}" is not empty. Back up into a new folder.')
    snapshot = yield _as_it_comes("Backup", pb.BackupRequest())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / DATABASE).mkdir(mode=0o700)
    for name, size in snapshot.files.items():
        path = folder / DATABASE / Path(name).name
        yield from _download("Backup", pb.BackupRequest(id=snapshot.id, file=name), path)
        if path.stat().st_size != size:
            raise CorruptionError(f'the server\'s file "{name}" changed during the backup.')
    yield _as_it_comes("Backup", pb.BackupRequest(id=snapshot.id))
    yield from erasures(folder / ERASURES)
    paths = [path for path in folder.rglob("*") if path.is_file()]
    checksums = {path.relative_to(folder).as_posix(): manifest.checksum(path) for path in paths}
    manifest.write(folder, snapshot.format, snapshot.at.ToJsonString(), checksums)
    return Backup(plain(snapshot, "at"), len(paths), sum(path.stat().st_size for path in paths))


def erasures(path: Place) -> Script[None]:
    path = resolved(Path(path))
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # An earlier copy stays till then.
        yield from _download(
            "ReadErasures", pb.ReadErasuresRequest(), draft := Path(folder) / "new"
        )
        sync(draft)
        draft.replace(path)


def _download(method: str, request: Any, path: Path) -> Script[None]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        while data := (yield _as_it_comes(method, request)).data:
            request.offset += file.write(data)


def _as_it_comes(method: str, request: Any) -> Call[Any]:
    return Call(method, request, lambda response: response)
