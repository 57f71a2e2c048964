import json
import subprocess
import sys

import pytest

from recalld_bench import report, roster
from recalld_bench.peers import run_peers
from recalld_bench.targets import peer_targets


def test_a_missing_peer_is_named_and_the_others_are_measured(workload, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_peers(roster.select(["faiss hnsw", "redis"]), workload, lambda step: None)
    printed = json.loads(report.as_json(result, peer_targets(result)))
    assert printed["contenders"][roster.FAISS_HNSW]["searches"]["decayed"]["recall"] >= 0.95
    assert "put redis-server" in printed["skipped"][roster.REDIS]


def test_an_unknown_name_lists_the_contenders():
    with pytest.raises(ValueError, match=r"milvus.*Qdrant"):
        roster.select(["milvus"])


def test_importing_the_commands_leaves_numpy_unloaded():
    check = "import sys, recalld_bench.cli; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
