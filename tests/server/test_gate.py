"""Clients that hold calls open, and the addresses and certificates that a server takes."""

import socket
import ssl
import threading
from contextlib import ExitStack, closing
from itertools import repeat

import grpc
import httpx
import pytest
import trustme
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

import recalld
from recalld import ConflictError, InvalidArgumentError, Tls, UnavailableError
from recalld.client import attempts
from recalld.model import wire
from recalld.server import gate, grpc_server, streams
from recalld.server.listening import binding
from recalld.v1.recalld_pb2 import Call, ListRequest
from recalld.web.serving import serving_http, serving_metrics
from tests.data import scattered, table
from tests.harness import PATIENCE, eventually
from tests.network import Stub, bearing

PATHS = {name: wire.METHODS[name].path for name in ("Load", "Count", "Exchange")} | {
    "health": "/grpc.health.v1.Health/Check",
    "reflection": "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
}


@pytest.fixture
def stall():
    """Start calls that never send a message."""
    ended = threading.Event()
    with ExitStack() as stack:

        def stall(server, name, count, metadata=()):
            channel = stack.enter_context(closing(Stub(server.address))).channel
            start = channel.stream_stream(PATHS[name])
            return [start(iter(ended.wait, True), PATIENCE, metadata) for _ in range(count)]

        yield stall
    ended.set()


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize("has_key", [True, False], ids=["with a key", "with none"])
def test_more_stalled_calls_than_threads_starve_nobody(server, stall, monkeypatch, name, has_key):
    for module, bound in ((gate, "STALLED"), (gate, "STALLED_PROBES"), (streams, "STREAMS")):
        monkeypatch.setattr(module, bound, 4)
    monkeypatch.setattr(grpc_server, "_THREADS", 24)
    server.restart()
    secret = server.new_key(role="write", teams=["ours"])
    calls = stall(server, name, 32, bearing(secret) if has_key else ())
    with recalld.connect(server.address, api_key=secret) as db:
        assert db.team("ours").load(table(scattered(3))) == db.team("ours").count() == 3
    for call in calls:
        call.cancel()


def test_a_client_that_stays_silent_is_cut_off(server, stall, monkeypatch):
    monkeypatch.setattr(gate, "_PATIENCE", 0)
    monkeypatch.setattr(streams, "_IDLE", 0)
    server.restart()
    calls = [*stall(server, "Load", 1), *stall(server, "Exchange", 1)]
    assert [call.code() for call in calls] == [grpc.StatusCode.CANCELLED] * 2


def test_a_client_that_never_reads_its_answers_is_cut_off(server, monkeypatch):
    with recalld.connect(server.address) as db:
        db.team("a").load(table(scattered(20), text="x" * 50_000))
    monkeypatch.setattr(streams, "_IDLE", 1)
    server.restart()
    call = Call(method="List", request=ListRequest(team="a").SerializeToString())
    with grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)]) as channel:
        calls = repeat(call.SerializeToString(), 30)  # Their answers are more than gRPC buffers.
        asked = channel.stream_stream(PATHS["Exchange"])(calls, 2 * PATIENCE)
        assert next(asked) and server.service.meter.streams
        assert eventually(lambda: not server.service.meter.streams)


def test_the_sdk_goes_on_when_its_idle_stream_is_cut(server, connect):
    with connect(server.address) as db:
        for _ in range(3):
            assert db.teams() == []
            for stream in server.service.meter.streams.copy():
                stream.cancel()


def test_a_health_check_needs_no_key(server, stub):
    server.new_key(role="admin", all_teams=True)
    assert (
        HealthStub(stub.channel).Check(HealthCheckRequest()).status == HealthCheckResponse.SERVING
    )


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "0", "127.example"])
def test_without_a_live_key_only_loopback_may_be_bound(server, monkeypatch, host):
    """The rule alone is run, so nothing is bound."""
    if host == "127.example":
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("0.0.0.0", 0))])

    def may_bind():
        try:
            with binding(server.service, f"{host}:0", has_tls=True):
                return True
        except ConflictError:
            return False

    keys, before = server.service.node.keys, may_bind()
    server.new_key(role="admin", all_teams=True)
    with_key = may_bind()
    keys.revoke(keys.listed()[0].id)
    assert (before, with_key, may_bind()) == (False, True, False)


def test_a_name_that_leads_to_loopback_needs_no_key(server):
    with grpc_server.serving(server.service, "localhost:0") as at, recalld.connect(at) as db:
        assert db.teams() == []


def test_a_key_is_not_sent_off_the_machine_readable_unless_asked():
    def route(tls=False, insecure=False):  # A route opens no connection.
        return attempts.Route("0.0.0.0:1", None, "secret\n", tls, insecure)

    with pytest.raises(InvalidArgumentError, match="readable"):
        route()
    assert route(tls=True).metadata == route(insecure=True).metadata == bearing("secret")


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder, ours, other = tmp_path_factory.mktemp("pems"), trustme.CA(), trustme.CA()
    blobs = {
        "ca": ours.cert_pem,
        "other-ca": other.cert_pem,
        "server": ours.issue_cert("127.0.0.1").private_key_and_cert_chain_pem,
        "client": ours.issue_cert("agent").private_key_and_cert_chain_pem,
        "stranger": other.issue_cert("agent").private_key_and_cert_chain_pem,
    }
    for name, blob in blobs.items():
        blob.write_to_path(folder / name)
    return lambda ca=None, own=None: Tls(
        ca=ca and folder / ca, cert=own and folder / own, key=own and folder / own
    )


@pytest.mark.parametrize("is_mutual", [False, True], ids=["TLS", "mutual TLS"])
def test_each_end_takes_only_the_certificates_that_it_trusts(
    server, connect, pems, is_mutual, monkeypatch
):
    monkeypatch.setattr(attempts, "_PAUSES", ())
    secret = server.new_key(role="read", all_teams=True)

    def is_served(tls):
        with connect(address, api_key=secret, tls=tls) as db:
            try:
                return db.teams() == []
            except UnavailableError:
                return False

    own = pems("ca" if is_mutual else None, "server")
    with grpc_server.serving(server.service, "127.0.0.1:0", own) as address:
        assert is_served(pems("ca", "client"))
        assert is_served(pems("ca")) == is_served(pems("ca", "stranger")) == (not is_mutual)
        assert not any(map(is_served, [False, True, pems("other-ca", "client")]))


@pytest.mark.parametrize("serving", [serving_metrics, serving_http])
def test_http_is_served_under_the_same_tls(server, pems, serving):
    def scrape(tls):
        tls.load_into(context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        return httpx.get(httpx.URL(url).join("/metrics"), verify=context, trust_env=False)

    with serving(server.service, "127.0.0.1:0", pems("ca", "server")) as url:
        with pytest.raises(httpx.TransportError):
            scrape(pems("ca"))
        assert "recalld_teams 0" in scrape(pems("ca", "client")).text


def test_a_key_that_is_not_the_certificates_is_named(pems):
    with pytest.raises(InvalidArgumentError, match="stranger"):
        Tls(cert=pems(own="client").cert, key=pems(own="stranger").key).read()
