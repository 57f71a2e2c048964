import logging
from contextlib import closing
from functools import partial
from queue import SimpleQueue

import grpc
import pytest

import recalld
from recalld import AccessDeniedError, InvalidArgumentError, UnauthenticatedError
from recalld.access import journal
from recalld.index.index import Index
from recalld.node.spool import Spool
from recalld.server.logs import formatter
from recalld.v1 import recalld_pb2 as pb
from tests.data import QUERY
from tests.harness import PATIENCE, paused
from tests.network import Stub, bearing


@pytest.fixture
def admin(server):
    secret = server.new_key(role="admin", all_teams=True)
    with recalld.connect(server.address, api_key=secret) as db:
        yield db


def test_a_revoked_key_fails_at_once_on_its_open_stream(server, admin, connect):
    new = admin.create_key(role="write", teams=["ours"])
    with connect(server.address, api_key=new.secret) as db:
        db.team("ours").remember(vector=QUERY)
        assert admin.revoke_key(new.key.id).revoked_at
        for _ in range(3):
            with pytest.raises(UnauthenticatedError, match="revoked"):
                db.team("ours").count()


def test_a_load_whose_key_is_revoked_midway_writes_nothing(server, admin, stub):
    new, outbox = admin.create_key(role="write", teams=["ours"]), SimpleQueue()
    outbox.put(pb.LoadRequest(team="ours", memories=[pb.Memory(vector=QUERY.tobytes())]))
    start = partial(stub.Load.future, iter(outbox.get, None), metadata=bearing(new.secret))
    with paused(start, Spool, "add") as started:
        admin.revoke_key(new.key.id)
    outbox.put(pb.LoadRequest(last=True))
    outbox.put(None)
    assert started.result().exception(PATIENCE).code() == grpc.StatusCode.UNAUTHENTICATED
    assert admin.teams() == []


def test_the_first_key_locks_the_server_and_revoking_the_last_does_not_open_it(server, connect):
    with connect(server.address) as keyless:
        with pytest.raises(AccessDeniedError, match="first key"):
            keyless.create_key(role="read", all_teams=True)
        new = keyless.create_key(role="admin", all_teams=True)
        with pytest.raises(UnauthenticatedError):
            keyless.teams()
    with connect(server.address, api_key=new.secret) as db:
        db.revoke_key(new.key.id)
    server.restart()
    for secret in (None, new.secret):
        with connect(server.address, api_key=secret) as db, pytest.raises(UnauthenticatedError):
            db.teams()


def test_a_key_outlasts_a_restart_and_its_secret_is_in_no_file(store):
    new = store.db.create_key(role="read", teams=["b", "a"], user="ada", name="the bot")
    stored = b"".join(path.read_bytes() for path in store.folder.glob("rocksdb/*"))
    assert new.key.id.encode() in stored
    assert new.secret[-64:].encode() not in stored
    assert new.secret not in repr(new)
    store.reopen()
    assert store.db.list_keys() == [new.key]


@pytest.mark.parametrize(
    "rights",
    [
        {},
        {"teams": ["a"], "all_teams": True},
        {"teams": "ours"},
        {"teams": [""]},
        {"all_teams": True, "user": ""},
        {"all_teams": True, "role": "root"},
    ],
)
def test_a_key_whose_reach_is_unclear_is_not_made(shared_db, rights):
    with pytest.raises(InvalidArgumentError):
        shared_db.create_key(**{"role": "read"} | rights)
    assert shared_db.list_keys() == []


def test_teams_and_health_show_only_what_the_key_may_see(server, admin, monkeypatch):
    monkeypatch.setattr(Index, "shed_retired", lambda _: False)  # No purge can finish.
    for name in ("ours", "theirs"):
        admin.team(name).remember(vector=QUERY, user="ada")
    admin.team("theirs").erase(user="ada")
    secret = server.new_key(role="read", teams=["ours", "unmade"])
    with recalld.connect(server.address, api_key=secret) as db:
        assert (db.teams(), db.health().ok) == (["ours"], True)
    assert (admin.teams(), admin.health().ok) == (["ours", "theirs"], False)


def test_another_users_request_id_does_not_fetch_their_memory(server):
    def write(user):
        memory = pb.Memory(text=f"{user}'s", vector=QUERY.tobytes(), user=user)
        request = pb.RememberRequest(team="ours", memory=memory, request_id="1")
        secret = server.new_key(role="write", teams=["ours"], user=user)
        with closing(Stub(server.address)) as stub:
            return stub.Remember(request, metadata=bearing(secret)).memory

    bobs, adas = write("bob"), write("ada")
    assert (bobs.text, adas.text) == ("bob's", "ada's")
    assert write("ada") == adas


def test_a_teams_own_admin_cannot_lift_its_quota(server, admin):
    admin.team("ours").configure(max_memories=5)
    secret = server.new_key(role="admin", teams=["ours"])
    with recalld.connect(server.address, api_key=secret) as db:
        team = db.team("ours")
        for lift in (partial(team.configure, max_memories=0), team.drop):
            with pytest.raises(AccessDeniedError, match="quota"):
                lift()
        assert team.configure(shards=2).max_memories == 5


def test_acts_are_logged_and_stored_without_text_users_or_secrets(server, admin, caplog):
    caplog.set_level(logging.INFO, "recalld")
    new = admin.create_key(role="write", teams=["ours"])
    with recalld.connect(server.address, api_key=new.secret) as db:
        db.team("ours").remember("a private word", vector=QUERY, user="lovelace")
        with pytest.raises(AccessDeniedError):
            db.team("ours").drop()
    admin.team("ours").erase(user="lovelace")
    with pytest.raises(recalld.ConflictError):
        admin.revoke_key(new.secret)
    acts, (first,) = admin.audit_log(3), {key.id for key in admin.list_keys()} - {new.key.id}
    assert [(act.call, act.outcome, act.key, act.teams, act.detail) for act in acts] == [
        ("CreateKey", "OK", first, [], new.key.id),
        ("Erase", "OK", first, ["ours"], ""),
        ("RevokeKey", "FAILED_PRECONDITION", first, [], ""),
    ]
    logged = "\n".join(map(formatter("json").format, caplog.records))
    assert '"outcome": "PERMISSION_DENIED"' in logged
    for private in ("a private word", "lovelace", new.secret[-64:]):
        assert private not in logged + repr(acts)


def test_the_audit_log_keeps_its_latest_acts_across_a_restart(store, monkeypatch):
    monkeypatch.setattr(journal, "KEPT", 2)
    for shards in (1, 2, 3):
        store.team.configure(shards=shards)
    store.reopen()
    assert [act.detail for act in store.db.audit_log()] == ["shards: 2", "shards: 3"]


def test_a_users_key_is_told_to_name_its_user_in_a_write(server):
    key = server.new_key(role="write", teams=["a"], user="ada")
    db = recalld.connect(server.address, api_key=key)
    with db, pytest.raises(recalld.AccessDeniedError, match="names no user"):
        db.team("a").remember(vector=[1])
