"""Segment files only save time: no state of them changes an answer."""

import shutil
from unittest import mock

import pytest

from recalld import UnavailableError
from recalld.index import columns, files
from tests.data import QUERY, scattered, table
from tests.harness import spying_on

HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed at the end": lambda path: path.write_bytes(path.read_bytes()[:-999] + bytes(999)),
    "of another layout": lambda path: path.rename(path.with_name(f"x{path.name}")),
    "without their folder": lambda path: shutil.rmtree(path.parents[1]),
}


def answers(team):
    hits = team.recall(vector=QUERY, k=1000, recall_target=1)
    return [(hit.id, hit.version) for hit in hits], list(team.list())


@pytest.fixture
def merged(store):
    store.team.load(table(scattered(200)))
    store.team.optimize()
    return store


def test_a_restart_encodes_no_row_that_a_file_holds(merged):
    merged.team.remember(vector=QUERY, id="unmerged")
    with spying_on(columns, "from_versions") as encode:
        merged.reopen()
        assert merged.team.count() == 201
    assert [v.memory.id for call in encode.mock_calls for v in call.args[0]] == ["unmerged"]


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_harmed_files_are_rebuilt(merged, harm):
    before = answers(merged.team)
    with merged.closed():
        harm(*merged.segment_files())
    for team in merged.at_each_stage():
        assert answers(team) == before
    assert len(merged.segment_files()) == 1


def test_files_that_a_crash_left_after_their_merge_bring_nothing_back(merged):
    (path,) = merged.segment_files()
    content = path.read_bytes()
    merged.team.load(table(scattered(100, seed=1)))
    merged.team.forget("m150")
    merged.team.optimize()
    before = answers(merged.team)
    with merged.closed():
        assert not path.exists()
        path.write_bytes(content)
    for team in merged.at_each_stage():
        assert answers(team) == before


def test_files_newer_than_a_restored_database_are_not_trusted(merged, tmp_path):
    before, database = answers(merged.team), merged.folder / "rocksdb"
    with merged.closed():
        shutil.copytree(database, tmp_path / "backup")
    merged.team.load(table(scattered(100, seed=1), "lost"))
    merged.team.optimize()
    with merged.closed():
        shutil.rmtree(database)
        shutil.copytree(tmp_path / "backup", database)
    assert answers(merged.team) == before
    merged.team.load(table(scattered(100, seed=2), "new"))
    after = answers(merged.team)
    merged.reopen()
    assert answers(merged.team) == after


def test_a_merge_that_fails_after_one_shard_leaves_no_file_for_an_erasure_to_miss(merged):
    before, save = merged.segment_files(), files.save

    def save_one(folder, language, columns, shard):
        if shard[0]:
            raise OSError("No space left on device")
        return save(folder, language, columns, shard)

    with mock.patch.object(files, "save", save_one):
        with pytest.raises(UnavailableError):
            merged.team.reshard(2)
        merged.db.close()
    assert merged.segment_files() == before
