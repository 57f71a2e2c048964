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


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has the call")
def test_memory_that_was_freed_between_live_blocks_is_given_back():
    assert int(subprocess.check_output([sys.executable, "-c", FRAGMENTING])) > 50_000_000
