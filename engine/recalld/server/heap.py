"""Keeping glibc from holding on to freed memory. Other C libraries have no such calls.

It keeps what a thread frees for that thread's own pool, where a cache's entries then pin the pages.
"""

import ctypes
import os

TRIM_EVERY = 10.0  # Seconds.

_M_ARENA_MAX = -8
_POOLS = 2  # Most allocations happen under the GIL, so more would save little waiting.
_libc = ctypes.CDLL(None)


def share_pools() -> None:
    """Call it before any threads start. The default is eight pools for each core."""
    if hasattr(_libc, "mallopt") and "MALLOC_ARENA_MAX" not in os.environ:
        _libc.mallopt(_M_ARENA_MAX, _POOLS)


def trim() -> None:
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(ctypes.c_size_t(0))
