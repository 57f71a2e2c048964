"""What time travel keeps must never outlive the truth. tests/machine holds it to a plain model."""

import pytest

from recalld.index import bygones
from recalld.storage.ledger import Ledger
from tests.data import DAY, QUERY, START, say, texts


def then(team, days):
    return sorted(texts(team.recall(vector=QUERY, as_of=START + days * DAY, all_users=True)))


def rewrite(store, version, ids="abc"):
    for id in ids:
        say(store.team, f"{id}{version}", id=id, user=f"owner of {id}")
    store.clock.now += DAY


@pytest.mark.parametrize("bound", [None, "_CHANGED", "_SPARE_ROWS", "_OWNERS"])
def test_it_follows_each_change_within_any_bound(store, monkeypatch, bound):
    if bound:
        monkeypatch.setattr(bygones, bound, 1)
    for version in range(2):
        rewrite(store, version)
    assert then(store.team, 0.5) == ["a0", "b0", "c0"]
    assert texts(store.team.recall(vector=QUERY, as_of=START + DAY / 2, user="owner of a")) == [
        "a0"
    ]
    rewrite(store, 2, "abd")
    store.team.forget("b", user="owner of b")
    assert then(store.team, 1.5) == ["a1", "c1"]
    assert then(store.team, 0.5) == ["a0", "c0"]
    assert then(store.team, 2.5) == ["a2", "c1", "d2"]


def test_a_second_recall_reads_only_the_chronicles_that_changed(store, monkeypatch):
    for version in range(2):
        rewrite(store, version)
    then(store.team, 0.5)
    rewrite(store, 2, "a")
    scan, read = Ledger.scan, []
    monkeypatch.setattr(Ledger, "scan", lambda *args: read.extend(scan(*args)) or scan(*args))
    monkeypatch.delattr(Ledger, "versions")
    assert (then(store.team, 0.5), len(read)) == (["a0", "b0", "c0"], 3)


def test_an_erasure_leaves_no_old_version_in_ram(store):
    for version in range(2):
        rewrite(store, version)
    then(store.team, 0.5)
    kept = store.node.find("platform").index.view.bygones
    assert kept._segments
    store.team.erase(user="owner of a")
    assert not kept._segments
    assert then(store.team, 0.5) == ["b0", "c0"]
