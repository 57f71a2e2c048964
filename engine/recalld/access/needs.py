"""What each call needs of a key. A call that is not listed is refused to every caller."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from recalld.access.keys import ADMIN, READ, WRITE

Teams = Callable[[Any], Sequence[str]]
# Whose records a request is about. "" stands for the shared ones, and None for everyone's.
Users = Callable[[Any], Iterable[str | None]]
Test = Callable[[Any], bool]


def _always(request: Any) -> bool:
    return True


def _never(request: Any) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Need:
    role: int
    teams: Teams
    users: Users
    lane: str  # A team's calls wait only behind those of their own lane.
    all_teams: bool = False
    is_act: Test = _never  # The request goes into the audit log.
    reads_shared: bool = False  # A key for one user may ask about the shared records too.


def _team(request: Any) -> Sequence[str]:
    return (request.team,)


def _nothing(request: Any) -> Sequence[str]:
    return ()


def _everyone(request: Any) -> Iterable[str | None]:
    return (None,)


def _user(request: Any) -> Iterable[str | None]:
    return (request.user,)


def _user_or_all(request: Any) -> Iterable[str | None]:
    return (None if request.all_users else request.user,)


def _scope(request: Any) -> Iterable[str | None]:
    scope = request.scope
    return (None if scope.all_users else scope.user,)


def _read(users: Users, teams: Teams = _team, lane: str = "read") -> Need:
    return Need(READ, teams, users, lane, reads_shared=True)


def _write(users: Users, lane: str = "write") -> Need:
    return Need(WRITE, _team, users, lane)


def _admin(*team_fields: str, all_teams: bool = False, is_act: Test = _always) -> Need:
    """Of the teams that these fields name. With no field, of all teams."""
    getters = list(map(attrgetter, team_fields))

    def teams(request: Any) -> Sequence[str]:
        return [get(request) for get in getters]

    return Need(ADMIN, teams, _everyone, "admin", all_teams or not getters, is_act)


NEEDS = {
    "Recall": _read(_scope),
    "RecallBatch": _read(
        lambda batch: [user for each in batch.requests for user in _scope(each)],
        lambda batch: [each.team for each in batch.requests],
        "batch",
    ),
    "WhyNot": _read(lambda asked: _scope(asked.recall), lambda asked: _team(asked.recall)),
    "Context": _read(_user),
    "GatherContext": _read(_user),
    "Prewarm": _read(_user),
    "Get": _read(_user),
    "List": _read(_scope),
    "Count": _read(_scope),
    "History": _read(_user),
    "Why": _read(_user),
    "ListRulings": _read(_user_or_all),
    "ListSessions": _read(_user_or_all),
    "GetTrace": Need(READ, _team, _user_or_all, "read"),  # Shared traces hold others' queries.
    "ListTraces": Need(READ, _team, _user_or_all, "read"),
    "GetStats": _read(_everyone),
    "GetLifecycle": _read(_everyone),
    "GetUsage": _read(_user),
    "GetTeamHealth": _read(_everyone),
    "ListTeams": _read(_nothing, _nothing),  # These two answer with what the key may see.
    "GetHealth": _read(_nothing, _nothing),
    "GetStatus": Need(READ, _nothing, _everyone, "admin", all_teams=True),
    "Remember": _write(lambda request: _user(request.memory)),
    "Correct": _write(lambda request: _user(request.memory)),
    "Load": _write(lambda request: [memory.user for memory in request.memories], "load"),
    "Once": _write(_user),
    "Forget": _write(_scope),
    "Retract": _write(_user),
    "Verify": _write(_user),
    "Prolong": _write(_user),
    "Rule": _write(_user),
    "OpenSession": _write(lambda request: _user(request.session)),
    "CloseSession": _write(_user),
    "Archive": _write(_user_or_all),
    "Feedback": _write(_user_or_all),
    "Erase": Need(ADMIN, _team, _scope, "admin", is_act=_always),
    "Refit": _admin("team"),
    "SetPolicy": _admin("team"),
    "Switch": _admin("team"),
    "Optimize": _admin("team"),
    "DropTeam": _admin("team"),
    "SetLifecycle": _admin("team"),
    "Compact": _admin("team"),
    "Reshard": _admin("team"),
    "Split": _admin("team", "into"),
    "AuditRecall": _admin("team"),
    "Export": _admin("team", is_act=lambda page: not page.after),
    "Import": _admin("team"),
    # It has the server load a model or call an address.
    "Reembed": _admin("team", all_teams=True, is_act=lambda ask: ask.action not in ("", "status")),
    "Backup": _admin(is_act=lambda piece: not piece.id),
    "ReadErasures": _admin(is_act=_never),
    "Doctor": _admin(),
    "GetCluster": Need(READ, _nothing, _everyone, "admin", all_teams=True),
    "Place": _admin("team", all_teams=True, is_act=lambda ask: not ask.dry_run),
    "PlanPlaces": _admin(is_act=lambda ask: bool(ask.drain) and not ask.dry_run),
    "Follow": _admin("team", all_teams=True, is_act=_never),
    "CreateKey": _admin(),
    "RevokeKey": _admin(),
    "ListKeys": _admin(is_act=_never),
    "ListActs": _admin(is_act=_never),
}
