"""A self-hosted memory engine for AI agents."""

from importlib import import_module
from typing import TYPE_CHECKING

# The SDK is imported on its first use, so that `recalld --help` does not pay for gRPC.
if TYPE_CHECKING:
    from recalld.sdk import *  # noqa: F403
else:

    def __getattr__(name):
        sdk = import_module("recalld.sdk")
        if name != "__all__" and name not in sdk.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(sdk, name))

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__")})
