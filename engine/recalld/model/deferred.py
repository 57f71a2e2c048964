"""NumPy, imported on its first use. It would be a third of the start of a client that sends text.

Python 3.15's `lazy import` does the same. `importlib.util.LazyLoader` would change `sys.modules`
for the whole program, and an import inside a function would slow each call.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = ["ArrayLike", "Vectors", "np", "vectors"]


def _deferred(name: str) -> ModuleType:
    def fetch(attribute: str) -> Any:
        return members.setdefault(attribute, getattr(import_module(name), attribute))

    members = vars(stand_in := ModuleType(name))
    members["__getattr__"] = fetch
    return stand_in


if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    from recalld.model import vectors
else:
    np, npt, vectors = map(_deferred, ["numpy", "numpy.typing", "recalld.model.vectors"])

type ArrayLike = npt.ArrayLike
type Vectors = vectors.Vectors
