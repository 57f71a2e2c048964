import os
import platform
import subprocess
import sys

import pytest

# Each kept block pins the freed one below it, so that the heap cannot simply shrink.
FRAGMENTING = """
import psutil
from recalld.server.heap import trim

blocks = [b"x" * size for _ in range(1000) for size in (100_000, 1_000)]
del blocks[::2]
before = psutil.Process().memory_info().rss
trim()
print(before - psutil.Process().memory_info().rss)
"""
THREADED = """
import ctypes, threading
from recalld.server.heap import share_pools

share_pools()
together = threading.Barrier(6)
threads = [threading.Thread(target=lambda: (b"x" * 5000, together.wait())) for _ in range(6)]
for step in (threading.Thread.start, threading.Thread.join):
    list(map(step, threads))
ctypes.CDLL(None).malloc_stats()
"""

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="they are glibc's calls")


@pytest.mark.parametrize(("setting", "pools"), [({}, 2), ({"MALLOC_ARENA_MAX": "5"}, 5)])
def test_threads_share_two_pools_unless_the_operator_says_otherwise(monkeypatch, setting, pools):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    report = subprocess.check_output(
        [sys.executable, "-c", THREADED], stderr=subprocess.STDOUT, env=os.environ | setting
    )
    assert report.count(b"Arena ") == pools


def test_memory_that_was_freed_between_live_blocks_is_given_back():
    assert int(subprocess.check_output([sys.executable, "-c", FRAGMENTING])) > 50_000_000
