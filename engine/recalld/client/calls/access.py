"""Keys, the audit log, and the node's status."""

from collections.abc import Sequence
from functools import partial

from recalld.client.calls import Call
from recalld.client.fields import plain, read
from recalld.client.messages import build
from recalld.client.operating import Act, ApiKey, NewKey, Role, Status
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb


def create_key(
    *,
    role: Role,
    teams: Sequence[str] = (),
    all_teams: bool = False,
    user: str | None = None,
    name: str | None = None,
) -> Call[NewKey]:
    """Make an API key, whose `secret` is never given again. A store with a key needs one."""
    if isinstance(teams, str):
        raise InvalidArgumentError("teams must be a list of names, not one name.")
    if user == "":  # An unset variable must not widen a key.
        raise InvalidArgumentError(
            "user is empty. Leave it out for a key to every user's memories."
        )
    key = build(pb.ApiKey, role=role, teams=teams, all_teams=all_teams, user=user, name=name)
    return Call("CreateKey", pb.CreateKeyRequest(key=key), partial(read, NewKey))


def list_keys() -> Call[list[ApiKey]]:
    """Every key, revoked ones too."""
    return Call("ListKeys", pb.ListKeysRequest(), partial(plain, name="keys"))


def revoke_key(id: str) -> Call[ApiKey]:
    """Once this returns, no call starts with that key."""
    return Call("RevokeKey", build(pb.RevokeKeyRequest, id=id), partial(read, ApiKey))


def audit_log(limit: int | None = None) -> Call[list[Act]]:
    """The latest administrative calls, by default 100."""
    return Call("ListActs", build(pb.ListActsRequest, limit=limit), partial(plain, name="acts"))


def status() -> Call[Status]:
    """What the node holds, and what it is doing."""
    return Call("GetStatus", pb.StatusRequest(), partial(read, Status))
