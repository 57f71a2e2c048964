from contextlib import closing

import pytest

from recalld.cluster import duties
from tests.cluster.nodes import Nodes


@pytest.fixture
def nodes(postgres, tmp_path, monkeypatch):
    """None is started yet. The first team goes to the first by name."""
    monkeypatch.setattr(duties, "_EVERY", 0.05)
    with closing(Nodes(postgres, tmp_path)) as nodes:
        yield nodes
