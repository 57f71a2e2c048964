"""Walks the service's descriptor, so that a new call or field cannot be left unchecked."""

from contextlib import closing

import grpc
import pytest
from google.protobuf.json_format import MessageToDict

from recalld import AccessDeniedError
from recalld.access.keys import OWNER, ROLES, Caller
from recalld.access.needs import NEEDS
from recalld.model import wire
from recalld.model.clock import Deadline
from recalld.service import Service
from recalld.v1 import recalld_pb2 as pb
from tests.network import Server, Stub, bearing, web_client

CALLS = [name for name in wire.METHODS if name != "Exchange"]
UNARY = [name for name in CALLS if wire.METHODS[name].is_unary]
FILTERED = {"ListTeams", "GetHealth"}
TRACES = {"GetTrace", "ListTraces"}
# Stated apart from the table that they check. Every other call needs an admin.
READS = {"Recall", "RecallBatch", "WhyNot", "Context", "GatherContext", "Prewarm", "Get", "List"}
READS |= {"Count", "History", "Why", "ListRulings", "ListSessions", "GetStats", "GetCluster"}
READS |= {"GetLifecycle", "GetUsage", "GetTeamHealth", "GetStatus", *TRACES, *FILTERED}
WRITES = {"Remember", "Correct", "Load", "Once", "Forget", "Retract", "Verify", "Rule"}
WRITES |= {"OpenSession", "CloseSession", "Prolong", "Archive", "Feedback"}
IGNORED = ("notes", "key")  # What a write gives as notes is dropped, and a key is no scope.


def request_for(name, **values):
    """Every field of these names is set, at any depth. In a list, only its last entry has them."""

    def fill(message, values):
        for field in message.DESCRIPTOR.fields:
            if field.name in values:
                setattr(message, field.name, values[field.name])
            elif field.message_type and field.name not in IGNORED:
                inner = getattr(message, field.name)
                if field.is_repeated:
                    fill(inner.add(), {"team": "ours", "user": "ada"})
                fill(inner.add() if field.is_repeated else inner, values)
        return message

    return fill(
        wire.METHODS[name].request(), {"team": "ours", "into": "ours", "user": "ada"} | values
    )


def has_field(name, field):
    return f"{field}: " in str(request_for(name, all_users=True))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("locked"))
    server.new_key(role="admin", all_teams=True)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def web(locked):
    with web_client(locked) as client:
        yield client


@pytest.fixture
def allows(locked, web, monkeypatch):
    """Whether a key with these rights gets a request through to its call. HTTP must agree."""

    def run(service, caller, grant, name, request, deadline):
        if not wire.METHODS[name].is_unary:
            list(request)
        return wire.METHODS[name].response()

    def passes(secret, name, body):
        try:
            locked.service.call(Caller.showing(f"Bearer {secret}", "test"), name, body, Deadline())
        except AccessDeniedError:
            return False
        return True

    def allows(name, *requests, **rights):
        secret = locked.new_key(**rights)
        with monkeypatch.context() as patch:
            patch.setattr(Service, "_run", run)
            if name not in UNARY:
                return passes(secret, name, requests)
            sent = web.post(f"/v1/{name}", json=MessageToDict(*requests), headers=bearing(secret))
            assert sent.status_code == (200 if passes(secret, name, *requests) else 403), sent.text
            return sent.is_success

    return allows


def test_the_table_lists_exactly_the_services_calls():
    assert set(NEEDS) == set(CALLS)


def test_a_call_that_is_not_in_the_table_is_refused_even_to_the_owner(locked, monkeypatch):
    monkeypatch.delitem(NEEDS, "Count")
    with pytest.raises(AccessDeniedError):
        locked.service.call(OWNER, "Count", pb.CountRequest(team="ours"), Deadline())


@pytest.mark.parametrize("metadata", [(), (("authorization", "Bearer wrong"),)])
def test_no_call_is_served_without_a_valid_key(locked, metadata):
    with closing(Stub(locked.address)) as stub:
        for method in wire.SERVICE.methods:
            request = wire.METHODS[method.name].request()
            with pytest.raises(grpc.RpcError) as raised:
                body = iter([request]) if method.client_streaming else request
                list(getattr(stub, method.name)(body, metadata=metadata))
            assert raised.value.code() == grpc.StatusCode.UNAUTHENTICATED, method.name


@pytest.mark.parametrize("headers", [(), bearing("wrong")])
def test_no_call_is_served_over_http_without_a_valid_key(web, headers):
    codes = {name: web.post(f"/v1/{name}", headers=headers).status_code for name in wire.METHODS}
    assert codes == dict.fromkeys(UNARY, 401) | {"Load": 404, "Exchange": 404}


@pytest.mark.parametrize("name", CALLS)
def test_each_call_needs_its_role(allows, name):
    least = 0 if name in READS else 1 if name in WRITES else 2
    allowed = [r for r in ROLES if allows(name, request_for(name), role=r, all_teams=True)]
    assert allowed == list(ROLES[least:])


@pytest.mark.parametrize("name", sorted(set(CALLS) - FILTERED))
def test_a_key_reaches_no_other_team(allows, name):
    rights = {"role": "admin", "teams": ["ours"]}
    assert not allows(name, request_for(name, team="theirs"), **rights)
    assert allows(name, request_for(name), **rights) == (not NEEDS[name].all_teams)


@pytest.mark.parametrize("name", sorted(set(CALLS) - FILTERED))
def test_a_key_for_one_user_reaches_no_other_and_changes_nothing_shared(allows, name):
    def passes(**values):
        return allows(name, request_for(name, **values), role="admin", all_teams=True, user="ada")

    names_a_user = has_field(name, "user") and name != "Import"  # A page has the team's settings.
    assert passes() == names_a_user
    assert not passes(user="bob")
    assert passes(user="") == (names_a_user and name in READS - TRACES)
    assert not (has_field(name, "all_users") and passes(all_users=True))


def test_a_split_needs_a_key_for_both_teams(allows):
    request = request_for("Split", into="theirs")
    assert not allows("Split", request, role="admin", teams=["ours"])
    assert allows("Split", request, role="admin", teams=["ours", "theirs"])


def test_every_message_of_a_load_is_checked(allows):
    first, rights = request_for("Load"), {"role": "write", "teams": ["ours"], "user": "ada"}
    assert allows("Load", first, request_for("Load", team=""), **rights)
    assert not allows("Load", first, request_for("Load", team="", user="bob"), **rights)
