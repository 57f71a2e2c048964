import threading
from contextlib import ExitStack, closing
from http.server import ThreadingHTTPServer
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, Phase, settings

import recalld
from recalld_bench.errors import MissingRequirementError
from recalld_bench.postgres import throwaway_postgres
from tests.cluster.nodes import Nodes
from tests.harness import Clock, Store, lacking
from tests.network import CONNECT, Server, Stub

# The same examples on every run. `--hypothesis-profile=explore` looks for new ones, and shrinks
# those that fail, which can take minutes.
_UNTIMED = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile(
    "repeatable", _UNTIMED, derandomize=True, max_examples=30, phases=[Phase.generate]
)
settings.register_profile("explore", _UNTIMED, derandomize=False, max_examples=400)
settings.load_profile("repeatable")


@pytest.fixture
def store(tmp_path):
    """A store of the test's own, with a clock that it can move."""
    store = Store(tmp_path / "data")
    yield store
    store.db.close()


@pytest.fixture(scope="session")
def shared_db(tmp_path_factory):
    """Its clock stands at START."""
    with recalld.open(tmp_path_factory.mktemp("shared"), clock=Clock()) as db:
        yield db


@pytest.fixture
def team(shared_db):
    """An empty team."""
    return shared_db.team(uuid4().hex)


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "served")
    yield server
    server.stop()


@pytest.fixture
def stub(server):
    with closing(Stub(server.address)) as stub:
        yield stub


@pytest.fixture(params=CONNECT)
def connect(request):
    """`recalld.connect`, and then its async twin."""
    return CONNECT[request.param]


@pytest.fixture(scope="session")
def every_db(shared_db, tmp_path_factory):
    with ExitStack() as stack:
        server = Server(tmp_path_factory.mktemp("served"))
        stack.callback(server.stop)
        clients = {name: stack.enter_context(way(server.address)) for name, way in CONNECT.items()}
        yield {"embedded": shared_db} | clients


@pytest.fixture(scope="session")
def postgres():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(throwaway_postgres({"fsync": "off"}))
        except MissingRequirementError as error:
            lacking(f"a cluster needs PostgreSQL: {error}")


@pytest.fixture(scope="session")
def cluster_db(postgres, tmp_path_factory):
    """Of two nodes. It calls only the first, which passes on the calls for half of the teams."""
    with closing(Nodes(postgres, tmp_path_factory.mktemp("cluster"), lease_seconds=60)) as nodes:
        nodes.start("a", "b")
        yield nodes.client("a")


@pytest.fixture(params=["embedded", *CONNECT, "cluster"])
def any_db(request, every_db):
    """A client of each kind in turn."""
    return every_db.get(request.param) or request.getfixturevalue("cluster_db")


@pytest.fixture
def any_team(any_db):
    """An empty team, through each kind of client in turn."""
    return any_db.team(uuid4().hex)


@pytest.fixture
def serve_http(monkeypatch):
    """Start a loopback server with the given handler class, and return its URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(handler):
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
