import pytest

from recalld.model import limits
from tests.data import DAY, QUERY, ids, numbered, say, saying, texts


@pytest.fixture
def chain(store):
    """A plan rests on a fact, which rests on two messages, one of them shared."""
    say(store.team, "I moved to Lima", id="said", user="ada", kind="event")
    say(store.team, "The Lima office opened", id="news")
    say(store.team, "Lives in Lima", id="fact", user="ada", evidence=["said", "news"])
    say(store.team, "Book the Lima desk", id="plan", user="ada", evidence=["fact", "said", "lost"])
    return store.team


def test_why_follows_evidence_back_to_the_source_messages_each_once(chain):
    why = chain.why("plan", user="ada")
    assert [(each.depth, each.id, each.supports) for each in why.grounds] == [
        (0, "plan", ""),
        (1, "fact", "plan"),
        (1, "said", "plan"),
        (1, "lost", "plan"),
        (2, "news", "fact"),
    ]
    assert (ids(why.sources), why.grounds[3].memory, why.truncated) == (
        ["said", "news"],
        None,
        False,
    )


@pytest.mark.parametrize("pause", [0 * DAY, DAY], ids=["in one instant", "over days"])
def test_why_gives_the_version_that_was_cited_whatever_has_happened_since(store, pause):
    team = store.team
    for step in (
        lambda: [say(team, "first", id=id) for id in ("early", "later")],
        lambda: say(team, "a fact", evidence=["early"]),
        lambda: [team.correct(id, **saying("second")) for id in ("early", "later")],
        lambda: say(team, "a fact", evidence=["later"]),
        lambda: [team.correct(id, **saying("third")) for id in ("early", "later")],
    ):
        step()
        store.clock.now += pause
    sources = team.why(team.verify(say(team, "a fact").id).id).sources
    assert (texts(sources), sources[0].status) == (["first", "second"], "superseded")


def test_retracting_a_source_flags_all_that_rests_on_it_and_hides_none_of_that(store, chain):
    chain.retract("news", "a hoax")
    say(chain, "Pack for Lima", id="later", user="ada", evidence=["plan"])
    for team in store.at_each_stage():
        flags = {hit.id: hit.undermined_by for hit in team.recall(vector=QUERY, user="ada")}
        assert flags == {"said": [], "fact": ["news"], "plan": ["news"], "later": ["news"]}
        assert ids(team.undermined(user="ada")) == ["fact", "plan", "later"]
        assert team.why("fact", user="ada").sources[1].reason == "a hoax"
    assert team.context(vector=QUERY, user="ada").text.count("rests on a retracted source") == 3


def test_a_check_clears_the_flag(chain):
    chain.retract("said", user="ada")
    chain.verify("fact", user="ada")
    assert ids(chain.undermined(user="ada")) == ["plan"]


def test_evidence_that_runs_in_a_circle_ends(team):
    say(team, "hen", id="hen", evidence=["egg", "hen"])
    say(team, "egg", id="egg", evidence=["hen"])
    assert ids(team.why("hen").grounds) == ["hen", "egg"]
    assert (team.retract("hen").undermined_by, ids(team.undermined())) == ([], ["egg"])


def test_why_says_when_there_are_too_many_grounds(team, monkeypatch):
    say(team, "a fact", id="fact", evidence=numbered("m", 9))
    monkeypatch.setattr(limits, "GROUNDS", 5)
    assert (len(team.why("fact").grounds), team.why("fact").truncated) == (5, True)


def test_why_stays_within_what_any_client_can_receive(team):
    for id in "abcd":
        team.remember(id * (1 << 20), vector=QUERY, id=id)
    why = team.why(say(team, "a fact", evidence=list("abcd")).id)
    assert (ids(why.sources), why.truncated) == (["a", "b"], True)
