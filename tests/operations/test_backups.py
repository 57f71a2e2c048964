from unittest import mock

import pytest

import recalld
from recalld import ConflictError, CorruptionError, InvalidArgumentError, UnavailableError
from recalld.storage import erasures
from recalld.storage.snapshots import Snapshots
from tests.data import QUERY, ids, scattered, table
from tests.harness import paused
from tests.operations.storied import readable, write_story


@pytest.fixture
def restored(store, tmp_path):
    """Restore the backup in tmp_path, and open that."""
    opened = []

    def restore(**options):
        recalld.restore(tmp_path / "backup", data := tmp_path / f"new{len(opened)}", **options)
        opened.append(recalld.open(data, clock=store.clock))
        return opened[-1]

    yield restore
    for db in opened:
        db.close()


def test_a_restore_gives_the_store_as_it_was_at_the_backup(store, tmp_path, restored):
    write_story(store.team, store.clock)
    before = readable(store.team)
    store.db.backup(tmp_path / "backup")
    store.team.remember("later", vector=QUERY)
    store.team.forget("guess")
    assert readable(restored().team("platform")) == before


def test_a_backup_that_is_held_up_holds_up_nothing_and_stays_of_one_moment(
    server, connect, tmp_path
):
    with connect(server.address) as db:
        (team := db.team("platform")).load(table(scattered(50), user="ada"))
        with paused(lambda: db.backup(tmp_path / "backup"), Snapshots, "read") as backup:
            team.remember(vector=QUERY, id="new")
            assert ids(team.recall(vector=QUERY)) == ["new"]
            assert team.erase(user="ada").pending == []
        assert backup.result().bytes > 0
    # The ledger is copied last, so an erasure during the backup is in it.
    done = recalld.restore(tmp_path / "backup", tmp_path / "new")
    assert (done.teams, done.records, done.erased_memories) == (1, 0, 50)


def test_later_deletions_of_every_kind_are_made_again(store, tmp_path, restored):
    write_story(team := store.team, store.clock)
    team.remember("zzmarkerzz", vector=QUERY, id="forgotten")
    team.remember("zzmarkerzz", vector=QUERY, id="versioned", metadata={"secret": True})
    team.remember("harmless", vector=QUERY, id="versioned")
    team.remember("zzmarkerzz", vector=QUERY, id="moved", agent="mover")
    team.remember("kept", vector=QUERY, id="only moved", agent="mover")
    team.forget(team.remember("again", vector=QUERY, id="rewritten").id)
    team.remember("again", vector=QUERY, id="rewritten")
    store.db.team("dropped").remember("zzmarkerzz", vector=QUERY)
    store.db.backup(tmp_path / "backup")

    team.forget("forgotten")
    team.erase(where={"metadata.secret": True})
    team.erase(user="ada")
    team.split("elsewhere", where={"agent": "mover"})
    store.db.team("elsewhere").forget("moved")
    store.db.team("dropped").drop()
    store.db.team("elsewhere").split("platform", where={"agent": "mover"})
    store.db.save_erasures(ledger := tmp_path / "ledger.jsonl")
    assert not [
        word
        for word in ("ada", "forgotten", "platform", "secret")
        if f'"{word}' in ledger.read_text()
    ]

    for source in (ledger, store.folder):
        db = restored(erasures=source)
        assert db.teams() == ["platform"]
        ours, theirs = (
            sorted(each.list(all_users=True), key=lambda m: m.id)
            for each in (db.team("platform"), team)
        )
        assert ours == theirs
        assert [version.text for version in db.team("platform").history("versioned")] == [
            "harmless"
        ]
        assert db.team("platform").sessions(all_users=True) == []
    files = [path for path in (tmp_path / "new0").rglob("*") if path.is_file()]
    assert not [path for path in files if b"zzmarkerzz" in path.read_bytes()]


def test_a_key_that_was_revoked_after_the_backup_stays_revoked(store, tmp_path):
    def new_key():
        return store.db.create_key(role="admin", all_teams=True).key.id

    kept, leaked, earlier = new_key(), new_key(), new_key()
    store.db.revoke_key(earlier)
    store.db.backup(tmp_path / "backup")
    for id in (leaked, new_key()):
        store.db.revoke_key(id)
    store.db.save_erasures(ledger := tmp_path / "ledger.jsonl")
    assert recalld.restore(tmp_path / "backup", tmp_path / "new", erasures=ledger).revoked_keys == 1
    with recalld.open(tmp_path / "new") as db:
        assert [key.id for key in db.list_keys() if not key.revoked_at] == [kept]


def test_half_a_line_in_the_ledger_costs_no_later_one(store, tmp_path, restored):
    store.team.load(table(scattered(3)))
    store.db.backup(tmp_path / "backup")
    store.team.forget("m0")
    with store.closed(), (store.folder / "erasures.jsonl").open("ab") as ledger:
        ledger.write(b'{"team": "12')
    store.team.forget("m1")
    assert ids(restored(erasures=store.folder).team("platform").list()) == ["m2"]


def test_what_was_erased_stays_out_of_imports_after_a_restore(store, tmp_path, restored):
    store.team.load_new(rows := table(scattered(3)))
    store.db.backup(tmp_path / "backup")
    store.team.forget("m0")
    store.team.erase(where={"id": "m1"})
    (team := restored(erasures=store.folder).team("platform")).load_new(rows)
    assert ids(team.list()) == ["m2", "m0"]


def test_a_damaged_backup_is_refused_and_leaves_no_store(store, tmp_path):
    store.team.forget(store.team.remember("tea", vector=QUERY).id)
    store.db.backup(backup := tmp_path / "backup")
    for path in [path for path in backup.rglob("*") if path.is_file()]:
        sound = path.read_bytes()
        path.write_bytes(sound[:-1] + b"?")
        with pytest.raises(CorruptionError, match=path.name):
            recalld.restore(backup, tmp_path / "new")
        path.unlink()
        with pytest.raises((CorruptionError, InvalidArgumentError), match=path.name):
            recalld.restore(backup, tmp_path / "new")
        path.write_bytes(sound)
    assert not list((tmp_path / "new").iterdir())
    (tmp_path / "bad").write_text("not a ledger\n")
    with pytest.raises(CorruptionError, match="ledger"):
        recalld.restore(backup, tmp_path / "new", erasures=tmp_path / "bad")


def test_neither_a_backup_nor_a_restore_writes_over_anything(store, tmp_path):
    store.db.backup(backup := tmp_path / "backup")
    for call in (lambda: store.db.backup(backup), lambda: recalld.restore(backup, store.folder)):
        with pytest.raises(ConflictError, match="not empty"):
            call()
    with pytest.raises(ConflictError, match="not a recalld store"):
        recalld.open(backup)


def test_dropping_a_team_takes_nothing_that_had_moved_out_of_it(store, tmp_path, restored):
    store.team.load(table(scattered(4), agent=["stays", "moves", "moves", "moves"]))
    store.db.backup(tmp_path / "backup")
    store.team.split("second", where={"agent": "moves"})
    store.db.team("second").split("third", where={"id": {"$in": ["m2", "m3"]}})
    store.db.team("third").forget("m3")
    for name in ("platform", "second"):
        store.db.team(name).drop()
    assert ids(restored(erasures=store.folder).team("platform").list()) == ["m2"]


@pytest.mark.parametrize(
    "line",
    [
        '{"team": "00", "at": [1, 2], "Keys": ["6800"]}',
        '{"team": "00", "at": [1, 2], "keys": null}',
        '{"team": "00", "at": [1, 2], "dropped": "false"}',
        '{"team": "00", "at": [1, 2], "keys": ["6c00"]}',
        '{"team": "", "at": [1, 0], "revoked": true}',
    ],
)
def test_a_ledger_line_that_is_not_understood_is_named(line):
    with pytest.raises(CorruptionError, match="line 2"):
        erasures.parse(f"\n{line}\n".encode(), "ledger")


def test_a_copy_of_the_ledger_is_replaced_only_by_a_longer_one(store, shared_db, tmp_path):
    for _ in range(2):
        store.team.forget(store.team.remember(vector=QUERY).id)
        store.db.save_erasures(ledger := tmp_path / "ledger.jsonl")
    with pytest.raises(ConflictError, match="does not know"):
        shared_db.save_erasures(ledger)
    assert len(ledger.read_text().splitlines()) == 2


def test_a_backup_that_failed_can_be_run_again(store, tmp_path):
    failing = mock.patch.object(Snapshots, "read", side_effect=UnavailableError("gone"))
    with failing, pytest.raises(UnavailableError):
        store.db.backup(tmp_path / "backup")
    assert store.db.backup(tmp_path / "backup").bytes > 0


def test_a_manifest_whose_format_is_no_number_is_damaged(tmp_path):
    (tmp_path / "BACKUP.json").write_text('{"format": Infinity, "files": {}}')
    with pytest.raises(CorruptionError, match="damaged"):
        recalld.restore(tmp_path, tmp_path / "new")
