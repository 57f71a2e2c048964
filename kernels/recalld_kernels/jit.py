"""How kernels are compiled and where their machine code is kept."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs
from numba import types

from recalld_kernels.caching import keep_in

# Infinities mark "no threshold yet", so the flags that assume finite values stay off.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp"}}


def _cache_folder() -> Path:
    # Numba checks only the file of the cached function, and would miss a change to a callee.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("recalld") / "kernels"
    return Path(root) / hashlib.sha256(sources).hexdigest()[:16]


_CACHE_FOLDER = _cache_folder()


def kernel[Function: Callable[..., Any]](
    *parameters: Any, brief: bool = False
) -> Callable[[Function], Function]:
    """An entry point from Python, compiled at import for these parameter types alone.

    A `brief` one keeps the GIL, since getting it back from another thread would take longer.
    """

    def compile_now(function: Function) -> Function:
        dispatcher = numba.njit(**_OPTIONS, nogil=not brief)(function)
        keep_in(_CACHE_FOLDER, dispatcher)
        dispatcher.compile(parameters)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return compile_now


def _helper[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    jit = numba.njit(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    return cast(Function, jit(function))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that kernels call, and that may allocate."""
    return _helper(function, _nrt=True)  # Unset, it would follow whichever caller came first.


def loop[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that allocates nothing, and so skips the atomic reference counts on arrays."""
    return _helper(function, _nrt=False)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A `loop` that is always compiled into its caller."""
    return _helper(function, _nrt=False, forceinline=True)


def reads(dtype: Any, dimensions: int = 1) -> Any:
    """The type of a contiguous array that a kernel only reads. It takes writable ones too."""
    return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=True)


def writes(dtype: Any, dimensions: int = 1) -> Any:
    """The type of a contiguous array that a kernel changes."""
    return reads(dtype, dimensions).copy(readonly=False)


FLAG = types.boolean
INTEGER = types.int64
REAL = types.float64
