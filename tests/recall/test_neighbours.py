"""A turn is lifted by the turns around it, as far as the reader may see them."""

import pytest

from tests.data import DAY, QUERY, at_cosines, ids, table

ASKED = "walrus"


def ask(team, **options):
    return team.recall(ASKED, vector=QUERY, **options)


def say_match(team, **fields):
    team.remember(ASKED, vector=at_cosines([0.8])[0], **{"id": "match", "session": "s"} | fields)


def say(team, *names, **fields):
    """Turns that neither arm would bring."""
    for name in names:
        team.remember("yes", vector=at_cosines([0.0])[0], id=name, **{"session": "s"} | fields)


def crowd(team):
    """More weak matches than the arms have room for."""
    team.load(table(at_cosines([0.05] * 100), "crowd", text="filler"))


def relevances(team, **options):
    return {hit.id: hit.relevance for hit in ask(team, k=200, recall_target=1, **options)}


def test_the_nearest_turns_follow_a_match_across_segments_and_shards(store):
    crowd(store.team)
    say(store.team, "before3", "before2", "before1")
    store.team.optimize()
    say_match(store.team)
    say(store.team, "after1", "after2", "after3")
    for shards in (1, 3):
        store.team.configure(shards=shards)
        for team in store.at_each_stage():
            hits = ids(ask(team, k=5))
            assert hits[0] == "match"
            assert set(hits[1:3]) == {"before1", "after1"}
            assert set(hits[3:]) == {"before2", "after2"}


def test_the_turns_of_interleaved_sessions_are_not_neighbours(team):
    crowd(team)
    say_match(team)
    say(team, "aside1", "aside2", "aside3", session="other")
    say(team, "loose", session=None)
    say(team, "reply")
    first, second, *rest = ids(ask(team))
    assert (first, second) == ("match", "reply")
    assert all(name.startswith("crowd") for name in rest)


def test_memories_with_no_session_have_no_neighbours(team):
    say_match(team, session=None)
    say(team, "next", session=None)
    assert relevances(team)["next"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("user", "reader"),
    [("kim", {"all_users": True}), ("kim", {"user": "kim"}), ("", {"user": "ada"})],
)
def test_a_session_name_that_two_users_share_links_nothing(team, user, reader):
    say_match(team, user="ada")
    say(team, "theirs", user=user)
    assert relevances(team, **reader)["theirs"] == pytest.approx(0, abs=1e-6)
    assert "theirs" not in ids(ask(team, user="ada")) or not user


@pytest.mark.parametrize("scope", [{"where": {"agent": {"$ne": "ci"}}}, {"task": "t7"}], ids=str)
def test_a_turn_outside_the_filter_is_neither_a_hit_nor_a_lift(team, scope):
    outside = {"agent": "ci", "task": "t8"}
    say_match(team)
    say(team, "hidden", **outside)
    say_match(team, id="hidden match", session="other", **outside)
    say(team, "beside it", session="other")
    found = relevances(team, **scope)
    assert found.keys() == {"match", "beside it"}
    assert found["beside it"] == pytest.approx(0, abs=1e-6)


def test_forgotten_and_expired_turns_give_way_to_the_next(store):
    crowd(store.team)
    say_match(store.team)
    say(store.team, "forgotten1", "forgotten2")
    say(store.team, "expired1", "expired2", ttl=DAY)
    say(store.team, "reply")
    store.team.forget(where={"id": {"$in": ["forgotten1", "forgotten2"]}})
    store.clock.now += DAY
    for team in store.at_each_stage():
        assert ids(ask(team, k=2)) == ["match", "reply"]


def test_a_turn_that_is_written_again_keeps_its_place(team):
    say_match(team)
    say(team, "reply", "later1", "later2", "later3", "later4")
    say_match(team)
    assert ids(ask(team, k=2)) == ["match", "reply"]


def test_of_two_equal_matches_the_one_whose_session_holds_a_better_match_wins(team):
    weak = {"text": "tusks", "vector": at_cosines([0.4])[0]}
    team.remember(**weak, id="on topic", session="s")
    say(team, "gap1", "gap2", "gap3", "gap4")
    say_match(team)
    team.remember(**weak, id="off topic", session="other")
    found = relevances(team)
    assert found["on topic"] > found["off topic"]


def test_a_recall_of_the_past_finds_the_same_neighbours_whatever_came_before(store):
    team, times = store.team, []
    crowd(team)
    say_match(team)
    for _ in range(70):
        say(team, "often", "next", metadata={"version": len(times)})
        times.append(store.clock.now + DAY / 2)
        store.clock.now += DAY
    say_match(team, metadata={"version": 2})
    first = relevances(team, as_of=times[0])
    for time in times:
        ask(team, as_of=time)
    assert relevances(team, as_of=times[0]) == pytest.approx(first, abs=0.02)
