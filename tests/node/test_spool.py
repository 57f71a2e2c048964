from tests.data import ids, numbered, scattered, table


def test_a_load_too_large_to_wait_in_memory_arrives_whole_and_leaves_no_file(store, monkeypatch):
    monkeypatch.setattr("recalld.node.spool._IN_MEMORY", 100_000)
    before = set(store.folder.iterdir())
    store.team.load(table(scattered(2000)))
    assert ids(store.team.list()) == numbered("m", 2000)
    assert set(store.folder.iterdir()) == before
