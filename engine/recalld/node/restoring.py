"""From a backup to a store that is ready to serve."""

import tempfile
from functools import partial
from pathlib import Path

from recalld.claims import erasing
from recalld.claims.draft import Draft
from recalld.embedding import open_embedder
from recalld.index import merging
from recalld.model.budgets import Budgets
from recalld.model.change import Result
from recalld.model.clock import Deadline, system_clock
from recalld.model.errors import ConflictError, CorruptionError, InvalidArgumentError
from recalld.node import doctor
from recalld.node.node import Node
from recalld.node.purging import purge
from recalld.node.team import Team
from recalld.storage import manifest, tables
from recalld.storage.erasures import NAMED, Deleted, Deletion, deleted_since, parse
from recalld.storage.folder import DATABASE, ERASURES, resolved, sync
from recalld.v1.recalld_pb2 import Diagnosis

# Teams and records kept; memories and teams deleted again; keys revoked again.
Counts = tuple[int, int, int, int, int]


def restore(backup: Path, data: Path, erasures: Path | None) -> Counts:
    """`data` holds a store only once all of this has succeeded."""
    backup, data = resolved(backup), resolved(data)
    format, checksums = manifest.read(backup)
    if data.exists() and not (data.is_dir() and not any(data.iterdir())):
        raise ConflictError(f'"{data}" is not empty. Restore into a new folder.')
    later = _deletions(resolved(erasures)) if erasures else []
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=data) as name:
        draft = Path(name)
        _copy_checked(backup, draft, checksums)
        ledger = list(dict.fromkeys(_deletions(draft) + later))
        (draft / ERASURES).write_bytes(b"".join(deletion.line() for deletion in ledger))
        (draft / "FORMAT").write_text(f"{format}\n")
        restored = _make_ready(draft, ledger)
        for path in draft.rglob("*"):
            sync(path)
        for path in sorted(draft.iterdir(), key=lambda path: path.name == "FORMAT"):
            path.rename(data / path.name)
    sync(data)
    sync(data.parent)
    return restored


def _deletions(path: Path) -> list[Deletion]:
    """Of an erasure ledger, or of the one in a store or a backup."""
    if path.is_dir() and (path / DATABASE).is_dir() and not (path / ERASURES).exists():
        return []  # Nothing has been deleted there.
    try:
        raw = (path / ERASURES if path.is_dir() else path).read_bytes()
    except OSError as error:
        raise InvalidArgumentError(f"the erasure ledger cannot be read: {error}") from None
    if path.is_dir():  # A crash can cut its last line short, before that deletion was made.
        raw = raw[: raw.rfind(b"\n") + 1]
    return parse(raw, str(path))


def _copy_checked(backup: Path, draft: Path, checksums: dict[str, str]) -> None:
    (draft / DATABASE).mkdir(mode=0o700)
    for name, checksum in checksums.items():
        if not (backup / name).is_file():
            raise CorruptionError(f'the backup has lost its file "{name}".')
        if manifest.checksum((backup / name).copy(draft / name)) != checksum:
            raise CorruptionError(f'the backup\'s file "{name}" is damaged.')


def _make_ready(folder: Path, ledger: list[Deletion]) -> Counts:
    node, diagnosis = Node(folder, open_embedder(), system_clock, Budgets()), Diagnosis()
    erased = dropped = 0
    try:
        live = {key.id for key in node.keys.listed() if not key.HasField("revoked_at")}
        for id in (revoked := live & {entry.revoked for entry in ledger}):
            node.keys.revoke(id)
        deleted = deleted_since(ledger, states := node.stored())
        for state in states:
            team, gone = node.team(state.name), deleted.get(state.name)
            if gone and gone.is_dropped and gone.moved <= gone.keys:
                dropped += team.drop(announce=lambda _: None)
                continue
            if gone:
                erased += team.commit(
                    partial(_erase, team, gone), "", Deadline(), reads_index=True
                )[0]
            purge(team)
            doctor.examine(team, False, diagnosis)
            if diagnosis.damage:
                raise CorruptionError(f"the backup is damaged: {diagnosis.damage[0]}")
            while team.index.merge(merging.SETTLING):
                pass
            team.unload()
    finally:
        node.close()
    return diagnosis.teams, diagnosis.records, erased, dropped, len(revoked)


def _erase(team: Team, gone: Deleted, draft: Draft) -> Result:
    draft.state.unpurged = draft.state.sequence
    keys = gone.keys
    if gone.is_dropped:  # What was split off first lives on, and the backup has it only here.
        stored = {table + rest for table in NAMED for rest, _ in draft.ledger.scan(table)}
        keys = keys | (stored - gone.moved)
    erasing.leave_tombstones(draft, (key for key in gone.erased if key.startswith(tables.HEADS)))
    return (erasing.erase_again(draft, team.index.view, keys, gone.versions),)
