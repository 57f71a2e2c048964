import numpy as np
import pytest

from recalld import ConflictError
from tests.data import DIMENSION, ids, table
from tests.lifecycle.stories import note

X, Y, Z = np.eye(DIMENSION, dtype=np.float32)[:3]


def write_cluster(team, prefix, vector, **columns):
    team.load(table(np.tile(vector, (3, 1)), prefix, text="Postgres vacuum", **columns))


def test_topics_are_made_where_policy_asks_and_never_across_users(team):
    write_cluster(team, "a", X, user="ada")
    note(team, "b", vector=X, user="bo")
    assert team.compact().counts == {}
    team.policy(topics=True)
    assert [team.compact().counts for _ in range(2)] == [{"topic": 1}, {}]
    (topic,) = team.topics(user="ada")
    assert (topic.evidence, list(team.topics(user="bo"))) == (["a0", "a1", "a2"], [])
    assert topic.id in ids(team.recall("vacuum", mode="keyword", user="ada"))
    assert len(team.why(topic.id, user="ada").grounds) == 4
    team.forget("a1", user="ada")
    assert list(team.topics(all_users=True)) == []


@pytest.mark.parametrize("verb", ["forget", "retract"])
def test_a_topic_that_was_removed_is_not_made_again_of_the_same_members(team, verb):
    team.policy(topics=True)
    for prefix in ("founder", "joiner"):
        write_cluster(team, prefix, X, user="ada")
        team.compact()
    (topic,) = team.topics(user="ada")
    getattr(team, verb)(topic.id, user="ada")
    assert [team.compact(dry_run=dry).counts for dry in (True, False)] == [{}, {}]
    write_cluster(team, "later", X, user="ada")
    team.compact()
    assert [t.evidence for t in team.topics(user="ada")] == [["later0", "later1", "later2"]]


def test_a_topic_that_went_with_a_member_is_made_again_of_the_rest(team):
    write_cluster(team, "a", X)
    note(team, "extra", vector=X)
    team.compact(topics=True)
    team.forget("extra")
    team.compact(topics=True)
    (topic,) = team.topics()
    assert topic.evidence == ["a0", "a1", "a2"]
    team.forget(topic.id)
    assert team.compact(topics=True).counts == {}


@pytest.mark.parametrize(("useful_to", "along_x"), [(None, 0.8), ("bo", 0.8), ("", 0.9)])
def test_a_topic_resists_change_along_its_owners_useful_queries(team, useful_to, along_x):
    write_cluster(team, "old", X)
    team.compact(topics=True)
    if useful_to is not None:
        trace_id = team.recall(vector=X, user=useful_to).trace_id
        assert team.feedback(trace_id, used=["old0"], user=useful_to)
    write_cluster(team, "new", 0.6 * X + 0.8 * Y)
    team.compact(topics=True)
    (topic,) = team.topics()
    assert len(topic.evidence) == 6
    assert np.ravel(team.get(topic.id).vector)[:2] == pytest.approx([along_x, 0.4], abs=0.005)


def test_only_a_topic_is_published_and_without_its_members(team, aging_store):
    write_cluster(team, "a", Z, user="ada")
    team.compact(topics=True)
    (topic,), shared = team.topics(user="ada"), aging_store.db.team(f"{team.name}-org")
    for id, user in [("a0", "ada"), (topic.id, "bo")]:
        with pytest.raises(ConflictError, match="no topic"):
            team.publish(id, to=shared.name, user=user)
    for _ in range(2):
        team.publish(topic.id, to=shared.name, user="ada")
    assert [(m.text, m.user, m.evidence) for m in shared.recall(vector=Z)] == [(topic.text, "", [])]
    assert {f.name: f.sample for f in shared.health()}["unsupported_inference"] == 0
