"""Users whose names look alike, and who use the same ids, keys and sessions, never meet."""

import pytest

from recalld import ConflictError
from tests.data import QUERY, START, say, saying, texts

USERS = ["kim", "kim-lee", "kim_lee", "kim/x", "*"]


def live_a_little(team, user):
    """Every text is the user's name and one word. Returns the id of a trace."""
    own = {"user": user}
    say(team, f"{user} said", id="source", entities=["Lima"], **own)
    say(team, f"{user} guessed", id="guess", evidence=["source"], entities=["Lima"], **own)
    say(team, f"{user} alone", id=f"only {user}", **own)
    for key in ("open", "settled"):
        say(team, f"{user} first", key=key, agent="scout", **own)
        id = say(team, f"{user} second", key=key, agent="ci", **own).id
    team.rule(id, 1, user, **own)
    team.open_session("s1", agent="ci", **own)
    team.append("s1", "action", **saying(f"{user} acted"), **own)
    team.close_session("s1", outcome=user, done=[user], vector=QUERY, **own)
    assert team.once("pay", **own)
    return team.recall(vector=QUERY, **own).trace_id


def all_that_is_shown(team, user):
    own = {"user": user}
    (disputed,), boot = team.conflicts(**own), team.boot(agent="ci", vector=QUERY, **own)
    assert [(each.user, each.reason) for each in team.rulings(**own)] == [(user, user)]
    assert [(each.outcome, each.summary.done) for each in team.sessions(**own)] == [(user, [user])]
    assert not team.once("pay", **own)
    return [
        *team.history(key="settled", **own),
        *(ground.memory for ground in team.why("guess", **own).grounds),
        *team.recall("guessed", mode="keyword", follow=True, **own),
        *team.recall(vector=QUERY, k=100, as_of=START, **own),
        *team.events("s1", **own),
        *(disputed, *disputed.rivals, boot.handoff, *boot.hits),
    ]


@pytest.fixture
def traces(team):
    return {user: live_a_little(team, user) for user in USERS}


def test_each_read_shows_a_user_their_own_alone(team, traces):
    for user in USERS:
        assert [memory.user for memory in all_that_is_shown(team, user)] == [user] * 18
        for other in USERS:
            stage = team.why_not(f"only {other}", vector=QUERY, user=user).stage
            assert stage == ("returned" if other == user else "scope")
            assert bool(team.trace(traces[other], user=user)) == (other == user)
            assert bool(team.history(f"only {other}", user=user)) == (other == user)


def test_a_read_with_no_user_shows_none_of_theirs(team, traces):
    lists = team.conflicts(), team.rulings(), team.sessions(), team.events("s1")
    assert not any([*lists, team.history("source"), team.why("guess").grounds])
    assert team.boot(agent="ci").handoff is team.trace(traces["*"]) is None
    assert team.why_not("source", vector=QUERY) == team.why_not("nobody's", vector=QUERY)


def test_a_trace_of_all_users_is_not_shown_to_any_one(team, traces):
    id = team.recall(vector=QUERY, all_users=True).trace_id
    assert (team.trace(id), team.trace(id, all_users=True).id) == (None, id)


def test_a_retraction_flags_only_its_own_users_memories(team, traces):
    team.retract(say(team, "shared", id="source").id)
    team.retract("source", user="kim")
    assert texts(team.undermined(all_users=True)) == ["kim guessed"]


@pytest.mark.parametrize("erased", ["kim", "*"])
def test_erasing_one_user_leaves_all_that_is_the_others(team, traces, erased):
    before = {
        user: sorted(texts(all_that_is_shown(team, user))) for user in USERS if user != erased
    }
    assert team.erase(user=erased).memories == 7
    assert {user: sorted(texts(all_that_is_shown(team, user))) for user in before} == before


def test_a_user_cannot_change_a_shared_memory(team):
    say(team, "shared", id="m0")
    for change in (
        lambda: team.correct("m0", **saying("mine"), user="kim"),
        lambda: team.retract("m0", user="kim"),
        lambda: team.verify("m0", user="kim"),
        lambda: team.rule("m0", 1, user="kim"),
    ):
        with pytest.raises(ConflictError, match="only its own scope"):
            change()
