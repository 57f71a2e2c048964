"""Whole teams, and the store."""

from datetime import timedelta
from functools import partial

from recalld.client import messages
from recalld.client.calls import Call
from recalld.client.fields import read
from recalld.client.messages import build
from recalld.client.results import Health, TeamStats
from recalld.v1 import recalld_pb2 as pb

_stats = partial(read, TeamStats)


def stats(team: str, /) -> Call[TeamStats]:
    """The team's size, model and index."""
    return Call("GetStats", build(pb.TeamRequest, team=team), _stats)


def configure(
    team: str,
    /,
    *,
    shards: int | None = None,
    memory_budget: int | None = None,
    language: str | None = None,
    stale_after: timedelta | None = None,
    max_memories: int | None = None,
    max_rate: int | None = None,
) -> Call[TeamStats]:
    """Set the shards, the bytes for vector codes, the texts' language, staleness or quotas."""
    policy = build(
        pb.Policy,
        shards=shards,
        memory_budget=memory_budget,
        language=language,
        stale_after=messages.duration("stale_after", stale_after),
        max_memories=max_memories,
        max_rate=max_rate,
    )
    return Call("SetPolicy", build(pb.SetPolicyRequest, team=team, policy=policy), _stats)


def switch(
    team: str, /, *, on: bool, agent: str | None = None, task: str | None = None
) -> Call[TeamStats]:
    """While memory is off for an agent or a task, its recalls are empty and its writes refused."""
    request = build(pb.SwitchRequest, team=team, on=on, agent=agent, task=task)
    return Call("Switch", request, _stats)


def optimize(team: str, /) -> Call[TeamStats]:
    """Return when index building has caught up. Reads are right without it, only slower."""
    return Call("Optimize", build(pb.TeamRequest, team=team), _stats)


def drop(team: str, /) -> Call[bool]:
    """Delete the team and all of its memories. Return whether it existed."""
    return Call("DropTeam", build(pb.TeamRequest, team=team), lambda response: response.existed)


def teams() -> Call[list[str]]:
    return Call("ListTeams", pb.ListTeamsRequest(), lambda response: list(response.teams))


def health() -> Call[Health]:
    """What needs an operator's eye, such as a clock that has jumped."""
    return Call("GetHealth", pb.HealthRequest(), partial(read, Health))
