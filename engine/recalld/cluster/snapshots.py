"""A team as files in the object store: RocksDB tables that a node takes in whole, and segments.

They are under `<cluster id>/teams/<fingerprint of the name>/<generation>/`, and never change.
"""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from recalld.cluster.backing import Backing
from recalld.index.files import checksum
from recalld.index.index import write_tail
from recalld.model.change import fingerprint
from recalld.model.errors import CorruptionError, UnavailableError
from recalld.node.standby import folder_of
from recalld.node.team import Home, Team
from recalld.storage.database import Family
from recalld.storage.ledger import Ledger
from recalld.v1.storage_pb2 import Snapshot, SnapshotFile, TeamState

_TABLE_BYTES = 64 << 20
_AT_ONCE = 4

Rows = Iterator[tuple[bytes, bytes]]


class Snapshots:
    def __init__(self, backing: Backing, home: Home) -> None:
        self._objects, self._cluster, self._home = backing.objects, backing.id, home
        self._transit = home.segments.with_name("transit")
        shutil.rmtree(self._transit, ignore_errors=True)  # A crash can leave erased bytes there.

    def write(self, team: Team, generation: int) -> Snapshot:
        """Writes wait only while the files are chosen. With no state if the team is empty."""
        with self._scratch() as folder:
            with team.held_still() as view:
                if not view.state.sequence:
                    return Snapshot()
                contents = view.ledger.contents()
                for path in filter(None, (segment.path for segment in view.segments)):
                    with suppress(FileNotFoundError):  # Merged away. Its rows are indexed again.
                        (folder / path.name).hardlink_to(path)
            write_tail(view, folder)
            files = [SnapshotFile(name=path.name) for path in folder.iterdir()]
            for family in list(contents):
                for rows in _in_tables(contents.pop(family)):
                    files.append(file := SnapshotFile(name=f"{len(files)}.sst", family=family))
                    self._home.database.write_table(family, folder / file.name, rows)

            def upload(file: SnapshotFile) -> None:
                path = folder / file.name
                file.size, file.checksum = path.stat().st_size, checksum(path)
                self._objects.put(f"{self._prefix(team.name)}/{generation}/{file.name}", path)

            with ThreadPoolExecutor(_AT_ONCE) as threads:
                list(threads.map(upload, files))
        return Snapshot(state=view.state, generation=generation, files=files)

    def restore(self, snapshot: Snapshot) -> None:
        """Into a database that has nothing of the team."""
        state, database = snapshot.state, self._home.database
        prefix, ledger = (
            f"{self._prefix(state.name)}/{snapshot.generation}",
            Ledger(database, state),
        )
        with self._scratch() as folder:

            def download(file: SnapshotFile) -> None:
                self._objects.fetch(name := f"{prefix}/{file.name}", path := folder / file.name)
                if checksum(path) == file.checksum:
                    return
                if file.family:
                    raise CorruptionError(f'"{name}" in the object store is damaged.')
                path.unlink()

            with ThreadPoolExecutor(_AT_ONCE) as threads:
                list(threads.map(download, sorted(snapshot.files, key=lambda file: -file.size)))
            # No log vouches for this state, so a crash from here on leaves a copy that is deleted.
            ledger.write_state(TeamState(name=state.name, uid=state.uid))
            database.sync()
            for family in {file.family for file in snapshot.files} - {""}:
                tables = [folder / file.name for file in snapshot.files if file.family == family]
                database.ingest(cast(Family, family), tables)
            (segments := folder_of(self._home.segments, state)).mkdir(exist_ok=True)
            for path in folder.glob("*.npy"):
                path.rename(segments / path.name)
        ledger.write_state(state)

    def sweep(self, team: str, below: int, kept: int) -> None:
        """Delete the generations below one, but for that which is kept."""
        for name in self._objects.names(self._prefix(team)):
            if kept != int(name.split("/")[-2]) < below:
                self._objects.delete(name)

    def discard(self, team: str, generation: int) -> None:
        for name in self._objects.names(f"{self._prefix(team)}/{generation}"):
            self._objects.delete(name)

    def _prefix(self, team: str) -> str:
        return f"{self._cluster}/teams/{fingerprint(team).hex()}"

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        try:
            self._transit.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=self._transit) as folder:
                yield Path(folder)
        except OSError as error:
            raise UnavailableError(f"a snapshot does not fit on this node: {error}") from error


def _in_tables(rows: Rows) -> Iterator[Rows]:
    """Each must be used up before the next."""

    def table(first: tuple[bytes, bytes]) -> Rows:
        size = 0
        for row in chain([first], rows):
            yield row
            if (size := size + len(row[1])) >= _TABLE_BYTES:
                return

    return map(table, rows)
