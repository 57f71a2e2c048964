from contextlib import contextmanager
from types import SimpleNamespace
from uuid import uuid4

import pytest

import recalld
from tests.network import Server, web_client


@contextmanager
def _site(folder, *, has_keys):
    server = Server(folder)
    secret = server.new_key(role="admin", all_teams=True) if has_keys else None
    try:
        with web_client(server) as web, recalld.connect(server.address, api_key=secret) as db:
            url = str(web.base_url).rstrip("/")
            yield SimpleNamespace(server=server, web=web, db=db, url=url)
    finally:
        server.stop()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A store with no keys: its server, a client of each door, and its URL."""
    with _site(tmp_path_factory.mktemp("site"), has_keys=False) as site:
        yield site


@pytest.fixture(scope="session")
def _locked(tmp_path_factory):
    with _site(tmp_path_factory.mktemp("locked-site"), has_keys=True) as site:
        yield site


@pytest.fixture
def locked(_locked):
    """One with keys, where nobody is signed in."""
    _locked.web.cookies.clear()
    return _locked


@pytest.fixture
def team(site):
    return site.db.team(f"../{uuid4().hex}?&")
