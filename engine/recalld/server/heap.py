"""Giving freed memory back to the system.

glibc keeps what a thread frees for that thread's own pool. After merges and the turnover of
RocksDB's cache, that would be a quarter of a server's memory.
"""

import ctypes

TRIM_EVERY = 10.0  # Seconds.


def trim() -> None:
    """Other C libraries have no such call, and need none."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(ctypes.c_size_t(0))
