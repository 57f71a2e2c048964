"""A team's vectors all come from one model, and a write that cannot be embedded is not made."""

import pytest

from recalld import ConflictError, UnavailableError
from tests.data import ids
from tests.endpoint import Endpoint, embedding


@pytest.fixture
def team_with(store, serve_http, monkeypatch):
    """The same team each time, in a store that is opened anew with the named model."""
    monkeypatch.setattr("recalld.embedding.route.sleep", lambda _: None)
    url = serve_http(Endpoint)

    def reopen(model):
        store.reopen(model=model, embed_url=url)
        return store.team

    return reopen


def test_another_model_of_the_same_dimension_is_refused_with_both_names(team_with):
    written = team_with("small").remember("tea")
    team = team_with("large")
    for call in (team.remember, team.recall, lambda text: team.load({"text": [text]})):
        with pytest.raises(ConflictError, match=r'"small".*"large"'):
            call("coffee")
    assert list(team.list()) == [written]
    assert team.stats().model == "small"


def test_the_same_model_under_another_name_is_accepted(team_with):
    team_with("small").remember("tea", id="tea")
    team = team_with("small:latest")
    team.remember("coffee", id="coffee")
    assert ids(team.recall("tea")) == ["tea", "coffee"]


def test_a_team_of_the_callers_vectors_takes_texts_only_from_the_model_that_made_them(team_with):
    team_with("large").remember("tea", vector=embedding("small", "tea"), id="tea")
    with pytest.raises(ConflictError, match="caller's own"):
        team_with("large").recall("tea")
    assert ids(team_with("small").recall("tea")) == ["tea"]


def test_a_write_fails_and_changes_nothing_when_the_embedder_fails(team_with):
    team = team_with("small")
    written = team.remember("tea", id="m0")
    with pytest.raises(UnavailableError, match="503"):
        team.remember("outage", id="m0")
    with pytest.raises(UnavailableError, match="503"):
        team.load({"text": ["coffee"] * 600 + ["outage"]})
    assert list(team_with("small").list()) == [written]
