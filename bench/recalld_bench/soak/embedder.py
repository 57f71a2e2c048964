"""A dead embedding endpoint: writes fail, and recall falls back to keywords and says so."""

import time
from contextlib import suppress

from recalld import Client, DeadlineExceededError, Team, UnavailableError
from recalld_bench.soak.endpoint import MockEndpoint, State, mock_endpoint
from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import Figures, PlainTransport, Rig, eventually, require

_OUTAGES: tuple[State, ...] = ("hanging up", "hung", "failing")
_CASES_IN_AN_OUTAGE = 50
_RECALLS = 30
_WRITE_TIMEOUT = 0.3  # Seconds. It only shortens the retries.
_TEXT = "Staging runs Postgres"


def run(rig: Rig) -> Figures:
    model, slowest = Model(rig.seed, rig.sizes.rows), 0.0
    outages = _OUTAGES[: 1 + rig.sizes.cases // _CASES_IN_AN_OUTAGE]
    with mock_endpoint() as endpoint, rig.server(*endpoint.options) as server:
        model.fill(server.team)
        team = server.db.team("texts")
        team.load({"id": ["kept", "other", "gone"], "text": [_TEXT, "Lunch is at noon", _TEXT]})
        team.forget("gone")
        for outage in outages:
            endpoint.state = outage
            slowest = max(slowest, _recall_by_keywords(team, endpoint))
            require(not _takes_a_text(server.address), "a write with no embedding was acknowledged")
            model.advance(server.team)  # Writes that bring their vectors go on.
            endpoint.state = "up"
            eventually(lambda: not team.recall(_TEXT, cache=False).fallback, "it never came back")
            require({m.id for m in team.list()} == {"kept", "other"}, "a refused write was stored")
    model.check_reopened(rig.data)
    return {"outages": len(outages), "slowest recall, ms": round(slowest * 1000)}


def _takes_a_text(address: str) -> bool:
    hurried = Client(PlainTransport(address, _WRITE_TIMEOUT))
    with hurried, suppress(UnavailableError, DeadlineExceededError):
        hurried.team("texts").remember("Never embedded", id="refused")
        return True
    return False


def _recall_by_keywords(team: Team, endpoint: MockEndpoint) -> float:
    """Return the longest that one took."""
    seconds, asked_before = [], len(endpoint.requests)
    for _ in range(_RECALLS):
        start = time.monotonic()
        hits = team.recall("staging postgres")
        seconds.append(time.monotonic() - start)
        require([hit.id for hit in hits] == ["kept"], "keywords did not find the memory")
        require(hits.fallback, "a recall by keywords alone did not say so")
    asked = len(endpoint.requests) - asked_before
    require(asked < _RECALLS, f"{_RECALLS} recalls asked a dead endpoint {asked} times")
    pack = team.context("staging postgres")
    require(pack.fallback and _TEXT in pack.text, "a pack did not fall back to keywords")
    return max(seconds)
