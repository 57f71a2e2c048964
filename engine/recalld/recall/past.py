"""Time travel: a view in which the versions of another time are current."""

import numpy as np

from recalld.index.tail import exchanging
from recalld.index.view import View
from recalld.recall.plan import Past
from recalld.v1.recalld_pb2 import Scope
from recalld_kernels.chronicles import NEVER, exchanges


def view_of(view: View, past: Past, scope: Scope) -> View:
    """Memories that have only ever had one record are left to the plan's filter."""
    known_at = NEVER if past.as_of is None else past.as_of
    times = known_at, past.valid_at is not None, past.valid_at or 0
    each = [
        exchanges(view.bygones.entries(user), view.state.last_serial, *times)
        for user in ([None] if scope.all_users else {scope.user, ""})
    ]
    return exchanging(view, *map(np.concatenate, zip(*each, strict=True)))
