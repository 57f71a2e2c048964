import pytest

from recalld.index import merging
from recalld.node import doctor
from recalld.storage import tables
from tests.data import QUERY, scattered, table
from tests.harness import node_of, paused


@pytest.fixture
def team(store):
    store.team.load(table(scattered(100)))
    store.team.remember(vector=QUERY, id="m0", key="plan")
    store.team.optimize()
    return store.team


def test_a_sound_store_needs_nothing(store, team):
    found = store.db.doctor()
    assert (found.teams, found.records, found.repairs, found.damage) == (1, 101, [], [])


@pytest.mark.parametrize("while_closed", [False, True])
def test_a_damaged_segment_is_built_again(store, team, while_closed):
    before, (path,) = team.recall(vector=QUERY, recall_target=1), store.segment_files()
    path.write_bytes(path.read_bytes()[:-100])
    if while_closed:
        store.reopen()
    assert len(store.db.doctor().repairs) == 1
    assert store.team.recall(vector=QUERY, recall_target=1) == before
    assert store.db.doctor().repairs == []


@pytest.mark.parametrize(
    ("family", "key", "told"),
    [
        ("long_term", tables.number(1), "record 1 is missing"),
        ("vectors", tables.number(7), "record 7 has no whole vector"),
        ("default", tables.head_key("", "m5"), "record 6 belongs to no memory"),
        ("default", b"l" + tables.number(0), "does not match"),
    ],
)
def test_a_lost_key_is_reported(store, team, family, key, told):
    ledger = node_of(store).team("platform").index.view.ledger
    (batch := ledger._database.batch()).delete(family, ledger._prefix + key)
    ledger._database.write(batch)
    found = store.db.doctor("platform", rebuild=True)
    assert (told in " ".join(found.damage), found.repairs) == (True, [])


def test_a_merge_during_the_check_is_no_damage(store, team):
    team.remember(vector=QUERY)
    with paused(store.db.doctor, doctor, "_belongs") as check:
        node_of(store).team("platform").index.merge(merging.Pace(1, 1000, 0))
    assert check.result().repairs == []
