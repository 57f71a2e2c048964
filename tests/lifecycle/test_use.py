import shutil
from collections import Counter

import pytest

import recalld
from recalld.storage.ledger import Ledger
from tests.data import DAY, QUERY, START, at_cosines, ids, scattered, table
from tests.harness import Store, paused
from tests.lifecycle.stories import note, use


def test_feedback_counts_only_successes_from_the_traces_own_user(team):
    for user in ("ada", "bo"):
        note(team, user, user=user)
    trace_id = use(team, "ada", user="ada").trace_id
    assert not team.feedback(trace_id, used=["ada"], user="bo")
    assert not team.feedback("gone", used=["ada"], user="ada")
    for used, success in [([], True), (["ada"], False), (["ada", "bo", "nobody"], True)]:
        assert team.feedback(trace_id, used=used, success=success, user="ada")
    usage = team.usage("ada", user="ada")
    assert (usage.recalls, usage.useful, usage.last_used_at) == (1, 1, START)
    assert (team.usage("bo", user="bo").useful, team.usage("ada", user="bo")) == (0, None)


def test_saved_use_outlives_a_crash_and_no_read_waits_for_the_saving(store, tmp_path):
    note(team := store.team, "m", pinned=True)
    use(team, "m")
    with paused(store.node.team("platform").usage.leave_ram, Ledger, "write_usage") as saving:
        assert "note m" in team.context(vector=QUERY).text
        assert not saving.done()
    crashed = Store(shutil.copytree(store.folder, tmp_path / "crashed"))
    with crashed.db:
        assert crashed.team.usage("m").recalls >= 1


def test_a_restored_backup_knows_what_was_in_use(store, tmp_path):
    note(store.team, "m")
    store.clock.now += 8 * DAY
    use(store.team, "m")
    store.node.team("platform").usage.leave_ram()
    store.db.backup(tmp_path / "backup")
    recalld.restore(tmp_path / "backup", tmp_path / "new")
    with recalld.open(tmp_path / "new", clock=store.clock) as db:
        assert db.team("platform").compact(archive_after=DAY).counts == {}


def test_use_outlives_a_stop_while_the_team_is_busy(store):
    note(store.team, "m")
    use(store.team, "m")
    with store.node.team("platform").loading():
        store.reopen()
    assert store.team.usage("m").recalls == 1


def test_top_importance_is_scarce_for_each_user_and_goes_to_what_is_used(team):
    team.load(table(scattered(30), importance=10, user="ada"))
    note(team, "own", importance=10, user="bo")
    team.get("m17", user="ada")
    team.compact()
    scores = {f"m{n}": team.usage(f"m{n}", user="ada").importance for n in range(30)}
    assert Counter(scores.values()) == {10: 3, 9: 3, 8: 4, 7: 5, 6: 5, 5: 10}
    assert scores["m17"] == team.usage("own", user="bo").importance == 10


def test_60_days_unrecalled_lower_importance_but_not_the_stated_one(team, clock):
    for id in ("idle", "used", "pinned"):
        note(team, id, importance=8, pinned=id == "pinned")
    clock.now += 60 * DAY
    use(team, "used")
    team.compact()
    assert [team.usage(id).importance for id in ("idle", "used", "pinned")] == [7, 8, 8]
    assert team.get("idle").importance == 8


@pytest.mark.parametrize("target", [1, 0.95])
def test_novelty_scores_as_the_plain_formula_however_warm_the_cache(team, target):
    cosines = {f"m{n}": 0.9 - 0.04 * n for n in range(20)}
    team.load(table(at_cosines(list(cosines.values()))))
    team.policy(agent="ci", novelty=0.5, novelty_sessions=2)
    recalled = []
    for session in "abcde":
        familiar = {id for own in recalled[-2:] for id in own}
        scores = {id: c * (1 if id in familiar else 1.5) for id, c in cosines.items()}
        best = dict(Counter(scores).most_common(2))
        for _ in range(3):
            hits = team.recall(vector=QUERY, k=2, agent="ci", session=session, recall_target=target)
            assert {hit.id: hit.score for hit in hits} == pytest.approx(best, abs=0.03)
        recalled.append(best)
    for other in ({"agent": "scout"}, {"agent": "ci", "user": "ada"}):
        assert ids(team.recall(vector=QUERY, k=2, session="f", **other)) == ["m0", "m1"]
