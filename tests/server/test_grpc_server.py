from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import recalld
from recalld import UnavailableError
from recalld.model import wire
from recalld.server import grpc_server
from recalld.server.streams import STREAMS
from recalld.service import Service
from tests.data import QUERY
from tests.harness import PATIENCE, paused

SERVICE = wire.SERVICE.full_name


@pytest.fixture
def stop(server, monkeypatch):
    """Begins a stop whose grace outlasts the test's patience, and gives its future."""
    monkeypatch.setattr(grpc_server, "_GRACE", 2 * PATIENCE)
    with ThreadPoolExecutor(1) as thread:
        yield partial(thread.submit, server.stop)


def test_health_checks_report_the_server_and_its_service(stub):
    for name in ("", SERVICE):
        answer = HealthStub(stub.channel).Check(HealthCheckRequest(service=name))
        assert answer.status == HealthCheckResponse.SERVING


def test_reflection_describes_every_call(stub):
    database = ProtoReflectionDescriptorDatabase(stub.channel)
    assert {SERVICE, "grpc.health.v1.Health"} <= set(database.get_services())
    described = DescriptorPool(database).FindServiceByName(SERVICE)
    assert [method.name for method in described.methods] == list(wire.METHODS)


def test_a_stop_reports_itself_and_lets_a_call_under_way_finish(server, stub, stop, connect):
    health = HealthStub(stub.channel).Watch(HealthCheckRequest(service=SERVICE))
    assert next(health).status == HealthCheckResponse.SERVING
    with connect(server.address) as db:
        write = partial(db.team("platform").remember, vector=QUERY, id="m0")
        with paused(write, Service, "call") as call:
            stopping = stop()
            assert next(health).status == HealthCheckResponse.NOT_SERVING
            health.cancel()
            assert not stopping.done()
        stopping.result(PATIENCE)
    server.start()
    with connect(server.address) as db:
        assert db.team("platform").get("m0") == call.result()


def test_a_stop_does_not_wait_for_idle_streams(server, stop, connect):
    with connect(server.address) as db:
        db.team("platform").remember(vector=QUERY)
        assert stop().exception(PATIENCE) is None


def test_clients_beyond_the_servers_streams_are_served_too(server):
    crowd = STREAMS + 8
    with ExitStack() as stack:
        clients = [stack.enter_context(recalld.connect(server.address)) for _ in range(crowd)]
        clients[0].team("platform").remember(vector=QUERY)
        assert {client.team("platform").count() for client in clients} == {1}


def test_a_port_in_use_is_refused_and_not_shared(server):
    second = grpc_server.serving(server.service, server.address)
    with pytest.raises(UnavailableError, match=f"{server.address}.*in use"), second:
        pass


@pytest.mark.parametrize("listen", ["127.0.0.1", "127.0.0.1:http", "127.0.0.1:65536"])
def test_an_address_without_a_valid_port_is_refused(server, listen):
    second = grpc_server.serving(server.service, listen)
    with pytest.raises(UnavailableError, match="HOST:PORT"), second:
        pass
