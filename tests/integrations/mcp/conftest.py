import os
import signal
from contextlib import suppress

import pytest

from recalld.storage.private import PrivateFolder
from tests.integrations.mcp.clients import wait_until


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch):
    for variable in [name for name in os.environ if name.startswith("RECALLD_")]:
        monkeypatch.delenv(variable)


@pytest.fixture
def folder(tmp_path):
    """Too deep for a socket's name, and with signs that mean something in an address."""
    folder = PrivateFolder(tmp_path / "my 100% ?#é memories" / ("deep" * 30))
    yield folder
    if holder := folder.holder():
        with suppress(ProcessLookupError):
            os.kill(holder.pid, signal.SIGKILL)
        wait_until(lambda: not folder.holder())
