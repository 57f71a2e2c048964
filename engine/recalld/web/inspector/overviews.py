"""The pages about the node and about a team."""

from typing import Any

from starlette.responses import Response

from recalld.client.fields import read
from recalld.client.operating import Status
from recalld.model.errors import RecalldError
from recalld.web.inspector.visit import Visit

_TEAMS = 20  # A team's figures bring it into RAM.


def node(visit: Visit) -> Response:
    names = [name for name in visit.call("ListTeams").teams if visit["find"] in name]
    start = visit.number("start", 0)
    status = visit.if_allowed("GetStatus")
    return visit.show(
        "node",
        problems=visit.call("GetHealth").problems,
        teams={name: _stats_if_any(visit, name) for name in names[start : start + _TEAMS]},
        next=start + _TEAMS if start + _TEAMS < len(names) else None,
        status=status and read(Status, status),
    )


def team(visit: Visit) -> Response:
    return visit.show(
        "team",
        count=visit.ask("Count", **visit.whose()).count,
        stats=visit.if_allowed("GetStats", team=visit.team),
        health=visit.if_allowed("GetTeamHealth", team=visit.team),
    )


def _stats_if_any(visit: Visit, name: str) -> Any:
    try:
        return visit.call("GetStats", team=name)
    except RecalldError:  # One team's quota or damage must not hide the rest. Its page says why.
        return None
