"""Holding a request against a key's grant."""

from collections.abc import Callable, Sequence
from typing import Any

from recalld.access.keys import KEYLESS, ROLES, Grant, checked
from recalld.access.needs import Need
from recalld.model.change import fingerprint
from recalld.model.errors import AccessDeniedError
from recalld.model.parsing import id_for
from recalld.v1.recalld_pb2 import Policy

_QUOTAS = ("max_memories", "max_rate")


def authorize(grant: Grant, need: Need, name: str, request: Any, teams: Sequence[str]) -> None:
    if grant.role < need.role:
        raise AccessDeniedError(
            f'{name} needs the role "{ROLES[need.role]}", and this key has "{ROLES[grant.role]}".'
        )
    if grant.teams is not None:
        if need.all_teams:
            raise AccessDeniedError(f"{name} needs a key for all teams.")
        for team in teams:
            if team not in grant.teams:
                raise AccessDeniedError(f'this key is not for team "{team[:80]}".')
    if own := grant.user:
        for user in need.users(request):
            if user != own and not (user == "" and need.reads_shared):
                fault = "names no user. Give that one" if user == "" else "reaches further"
                raise AccessDeniedError(
                    f'this key is for user "{own}" alone, and this {name} {fault}.'
                )
        if hasattr(request, "request_id") and request.request_id:
            # A repeated id gets the first request's answer, which may be another user's memory.
            request.request_id = id_for(name, fingerprint(own, request.request_id).hex())


def authorize_act(
    grant: Grant, name: str, request: Any, policy_of: Callable[[str], Policy]
) -> None:
    """What depends on more than the teams and users that an administrative call names."""
    if name == "CreateKey" and grant is KEYLESS and not Grant.of(checked(request.key)).is_unlimited:
        raise AccessDeniedError(
            "the first key locks the server, so it must be able to make others: give it the role "
            '"admin", all teams and no user.'
        )
    if grant.teams is None:
        return
    if name == "SetPolicy" and any(map(request.policy.HasField, _QUOTAS)):
        raise AccessDeniedError("setting a quota needs a key for all teams.")
    if name == "DropTeam" and any(getattr(policy_of(request.team), quota) for quota in _QUOTAS):
        raise AccessDeniedError("dropping a team with a quota needs a key for all teams.")
