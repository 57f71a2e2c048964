from uuid import uuid4

import pytest

from recalld.distilling.chat import Chat
from tests.data import START
from tests.distilling.conftest import llm  # noqa: F401
from tests.harness import Store


@pytest.fixture(scope="package")
def aging_store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("aging"))
    yield store
    store.db.close()


@pytest.fixture
def clock(aging_store):
    aging_store.clock.now = START
    return aging_store.clock


@pytest.fixture
def team(aging_store, clock):
    """An empty team, whose time `clock` moves."""
    return aging_store.db.team(uuid4().hex)


@pytest.fixture
def model(aging_store, llm, monkeypatch):  # noqa: F811
    """The mock endpoint, as the LLM of the store that `team` is in."""
    monkeypatch.setattr(aging_store.node, "chat", Chat("small", llm.url, None))
    return llm
