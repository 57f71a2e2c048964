"""A database that has lost writes says so, wherever in its history they were."""

import shutil
from unittest import mock

import pytest

from recalld import CorruptionError, UnavailableError
from recalld.storage import logs
from recalld.storage.database import Database


def put(database, key):
    (batch := database.batch()).put("default", key, b"value")
    database.write(batch)
    database.sync()


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path / "live", create=True)
    yield database
    database.close()


@pytest.fixture
def crash(tmp_path):
    """Gives the files as kill -9 would leave them."""
    return lambda: shutil.copytree(tmp_path / "live", tmp_path / "crashed")


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


@pytest.mark.parametrize("kept", [0, -1])
def test_a_log_cut_short_is_reported_until_the_loss_is_accepted(database, crash, kept):
    put(database, b"first")
    put(database, b"last")
    cut(*logs.written_logs(folder := crash()), kept)
    for _ in range(2):
        with pytest.raises(CorruptionError, match=r"last \d writes are missing.*WITNESS"):
            Database(folder, create=False)
    (folder / "WITNESS").unlink()
    opened = Database(folder, create=False)
    assert opened.get("default", [b"last"]) == [None]
    opened.close()


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_manifest_that_has_lost_a_table_is_reported(database, crash, tmp_path, earlier):
    for _ in range(earlier):
        put(database, b"safe")
        database.checkpoint(tmp_path / "flushed")
        shutil.rmtree(tmp_path / "flushed")
    (manifest,) = (tmp_path / "live").glob("MANIFEST-*")
    size = manifest.stat().st_size
    put(database, b"lost")
    database.checkpoint(tmp_path / "flushed")
    put(database, b"in the log")
    cut((folder := crash()) / manifest.name, size)
    with pytest.raises(CorruptionError, match="earlier writes are missing"):
        Database(folder, create=False)


def test_rocksdb_is_not_asked_to_sync_while_it_refuses_writes(database):
    database.write(database.batch())
    with mock.patch.object(database, "_db") as full:
        full.write.side_effect = Exception("IO error: No space left on device")
        with pytest.raises(UnavailableError):
            database.write(database.batch())
        with mock.patch.object(logs, "sync", wraps=logs.sync) as synced:
            assert database.sync() == 1
        assert "No space" in database.refusal()
    assert ".log" in {call.args[0].suffix for call in synced.mock_calls}
    assert not full.flush_wal.called
    assert not database.refusal()
