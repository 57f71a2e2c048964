"""What an erasure takes and leaves. tests/node/test_purge.py looks at the bytes."""

from unittest import mock

import pytest

from recalld.storage.tables import Entry
from tests.data import DAY, QUERY, START, ids, say, saying, scattered, table, texts

SECRET = {"metadata": {"secret": True}}
SECRETS = {"metadata.secret": True}


def counts(receipt):
    return receipt.memories, receipt.derived, receipt.versions, receipt.sessions, receipt.guards


def test_erasing_a_user_takes_all_that_is_theirs_and_says_what_it_cannot_reach(team):
    say(team, "shared")
    say(team, "private", user="ada")
    team.retract(say(team, "hidden", user="ada").id, user="ada")
    team.open_session("s1", user="ada")
    team.once("pay", user="ada")
    receipt = team.erase(user="ada")
    assert (counts(receipt), receipt.pending) == ((2, 0, 0, 1, 1), [])
    assert "traces" in receipt.purged and "backups" in receipt.out_of_reach[0]
    assert (texts(team.list(all_users=True)), team.sessions(user="ada")) == (["shared"], [])
    assert team.once("pay", user="ada")


def test_a_filter_takes_summaries_and_inferences_but_not_what_was_observed(team):
    say(team, "secret", id="secret", **SECRET)
    say(team, "summary", id="summary", kind="summary", evidence=["secret"])
    say(team, "guess", source="inferred", evidence=["summary"])
    say(team, "seen", evidence=["secret"])
    say(team, "unrelated", source="inferred", evidence=["other"])
    assert counts(team.erase(where=SECRETS)) == (1, 2, 0, 0, 0)
    assert texts(team.list()) == ["seen", "unrelated"]


def test_an_erased_earlier_version_leaves_a_gap_and_takes_just_what_rested_on_it(store):
    team = store.team
    for text, fields in (("first", {}), ("secret", SECRET), ("third", {})):
        say(team, text, id="city", **fields)
        say(team, f"from {text}", source="inferred", evidence=["city"])
        store.clock.now += DAY
    assert counts(team.erase(where=SECRETS)) == (0, 1, 1, 0, 0)
    for team in store.at_each_stage():
        assert texts(team.history("city")) == ["first", "third"]
        assert texts(team.list()) == ["third", "from first", "from third"]
        for when in ("as_of", "valid_at"):
            assert texts(team.recall(vector=QUERY, **{when: START + DAY})) == ["from first"]


def test_a_long_history_is_not_read_again_for_each_memory_that_cites_it(team):
    say(team, "secret", id="source", **SECRET)
    team.load(table(scattered(100), id="source"))
    team.load(table(scattered(50), source="inferred", evidence=[["source"]] * 50))
    with mock.patch.object(Entry, "decode", side_effect=Entry.decode) as decoded:
        assert counts(team.erase(where=SECRETS)) == (0, 0, 1, 0, 0)
    assert 100 < decoded.call_count < 500


def test_an_earlier_version_that_rested_on_what_is_erased_goes_too(team):
    say(team, "secret", id="secret", **SECRET)
    say(team, "quotes the secret", id="guess", source="inferred", evidence=["secret"])
    team.correct("guess", **saying("clean"))
    assert counts(team.erase(where=SECRETS)) == (1, 0, 1, 0, 0)
    assert texts(team.history("guess")) == ["clean"]


def test_a_version_goes_whole_even_if_only_its_later_notes_match(store):
    team = store.team
    say(team, "Oslo", key="city")
    store.clock.now += DAY
    say(team, "Oslo", key="city", evidence=["diary"])
    say(team, "Lima", key="city")
    assert team.erase(where={"evidence": "diary"}).versions == 1
    assert team.recall(vector=QUERY, as_of=START) == []


@pytest.mark.parametrize("ruled", [False, True])
def test_an_erased_rival_ends_its_dispute_and_takes_the_rulings_on_it(team, ruled):
    say(team, "Oslo", key="city", agent="scout", **SECRET)
    id = say(team, "Lima", key="city", agent="ci").id
    if ruled:
        team.rule(id, 2, "not Oslo")
    team.erase(where=SECRETS)
    assert team.get(id).rivals == team.conflicts() == team.rulings() == []


def test_a_session_loses_its_outcome_with_its_summary_and_goes_with_its_last_memory(team):
    for id in ("kept", "emptied"):
        team.open_session(id)
        team.append(id, "action", **saying("worked"), outcome="secret" if id == "emptied" else "")
        team.close_session(id, outcome="secret", done=["it"], vector=QUERY)
    assert team.erase(where={"outcome": "secret"}).sessions == 1
    assert [(each.id, each.outcome, each.summary) for each in team.sessions()] == [
        ("kept", "", None)
    ]


def test_erasing_a_shared_source_reaches_users_inferences_only_with_all_users(team):
    for reach, left in (({}, ["guess"]), ({"all_users": True}, [])):
        say(team, "secret", id="secret", **SECRET)
        say(team, "guess", id="guess", user="ada", source="inferred", evidence=["secret"])
        team.erase(where=SECRETS, **reach)
        assert ids(team.list(all_users=True)) == left
