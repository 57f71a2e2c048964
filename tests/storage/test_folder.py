import shutil

import pytest

import recalld
from recalld import ConflictError, CorruptionError, UnavailableError
from recalld.server.process import spawn
from recalld.storage.folder import FORMAT
from tests.data import QUERY


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }


@pytest.fixture
def folder(store):
    """Of a store that holds one memory, and is closed."""
    store.team.remember(vector=QUERY)
    store.db.close()
    return store.folder


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        (f"{FORMAT + 1}\n", ConflictError, f"format {FORMAT + 1}.*Upgrade"),
        ("tea", CorruptionError, "does not hold a version"),
        (None, ConflictError, "not a recalld store"),
    ],
    ids=["newer", "damaged", "missing"],
)
def test_a_folder_of_unknown_format_is_refused_untouched(folder, content, error, cause):
    (folder / "FORMAT").unlink()
    if content:
        (folder / "FORMAT").write_text(content)
    before = contents(folder)
    with pytest.raises(error, match=cause):
        recalld.open(folder)
    assert contents(folder) == before


def test_a_lost_database_is_reported_and_not_replaced_by_an_empty_one(folder):
    shutil.rmtree(folder / "rocksdb")
    for _ in ("the first time", "with the lock released"):
        with pytest.raises(CorruptionError, match="missing"):
            recalld.open(folder)


def test_a_second_process_is_told_to_connect_and_can_open_once_the_first_has_stopped(folder):
    with spawn(folder) as server:
        with pytest.raises(ConflictError, match=r"recalld\.connect"):
            recalld.open(folder)
        with recalld.connect(server.address) as db:
            db.team("platform").remember(vector=QUERY)
    with recalld.open(folder) as db:
        assert db.team("platform").count() == 2


def test_a_second_open_in_one_process_is_refused_and_the_first_goes_on(store):
    with pytest.raises(ConflictError, match="already open"):
        recalld.open(store.folder)
    assert store.team.remember(vector=QUERY).version == 1


def test_a_path_that_cannot_be_a_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match=r"cannot open the data folder.*file"):
        recalld.open(tmp_path / "file")


def test_a_new_folder_is_private_to_its_owner(folder):
    assert folder.stat().st_mode & 0o777 == 0o700
