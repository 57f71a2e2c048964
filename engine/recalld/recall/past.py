"""Time travel: a view in which the versions of another time are current."""

import math

from recalld.claims import history
from recalld.index.tail import exchanging
from recalld.index.view import View
from recalld.recall.plan import Past
from recalld.storage import tables
from recalld.v1.recalld_pb2 import Scope


def view_of(view: View, past: Past, scope: Scope) -> View:
    """Memories that have only ever had one record are left to the plan's filter."""
    known_at = math.inf if past.as_of is None else past.as_of
    out, into = [], []
    for user in [None] if scope.all_users else {scope.user, ""}:
        prefix = tables.owned(tables.CHRONICLE, user)
        for entries in history.chronicles(view.ledger, prefix, view.state.last_serial):
            current = history.held_at(entries, math.inf)
            if past.valid_at is None:
                then = history.held_at(entries, known_at)
            else:
                then = history.true_at(entries, past.valid_at, known_at)
            if current and then != current:
                out.append(current.serial)
                if then and then.status != tables.ERASED:
                    into.append(then.serial)
    return exchanging(view, out, sorted(into))
