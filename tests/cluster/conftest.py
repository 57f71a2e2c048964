from contextlib import closing

import pytest

from tests.cluster.nodes import Nodes


@pytest.fixture
def nodes(postgres, tmp_path):
    """None is started yet."""
    with closing(Nodes(postgres, tmp_path)) as nodes:
        yield nodes
