"""Answering a repeated search from its last candidates, and never with a stale answer.

A search for a few more than k leaves its serials and a cut-off, which no other row reached. A row's
weight only falls with time, since anything that raises it makes a new serial. So later it is enough
to search those serials and the ones written since, as long as k of them still beat the cut-off.
"""

import math
import struct

import xxhash

from recalld.index import programs
from recalld.index.view import View
from recalld.model.change import digest
from recalld.recall.plan import Find, Plan
from recalld.v1.storage_pb2 import TeamState
from recalld_kernels.layout import Records

_HEADER = struct.Struct("<qqqd")  # Sequence, now, present, cut-off. The program follows.
_SEEN_ONCE = b"\0"
_SPARE = 8  # Candidates beyond k, and a quarter of k, that may be retired or fade before a miss.
_CHANGES = 64  # After this many, a hit takes the rows written since into its candidates.


def remembering(find: Find, view: View, plan: Plan) -> Records:
    share, state = plan.share, view.state
    tally, key = share.tallies["l1_candidates"], _key(find, plan, state)
    entry = share.entries.get(key)
    if entry is None:  # Most queries never come again, and should not pay for a wider search.
        share.admit([key], [_SEEN_ONCE])
        tally[1] += 1
        return find(view, plan)

    wider = plan._replace(k=plan.k + plan.k // 4 + _SPARE)
    if entry != _SEEN_ONCE:
        sequence, now, present, cutoff = _HEADER.unpack_from(entry)
        if sequence <= state.sequence and now <= plan.now and present <= plan.present:
            renews = state.sequence - sequence > _CHANGES
            program = programs.all_of([plan.program, entry[_HEADER.size :]])
            found = find(view, (wider if renews else plan)._replace(program=program))
            if cutoff == -math.inf or (
                len(found) >= plan.k and found[plan.k - 1]["score"] > cutoff
            ):
                share.admit([key], [_entry(view, wider, found, cutoff) if renews else entry])
                tally[0] += 1
                return found
    found = find(view, wider)
    share.admit([key], [_entry(view, wider, found, -math.inf)])
    tally[1] += 1
    return found


def _key(find: Find, plan: Plan, state: TeamState) -> bytes:
    """The scope is in it, so the hash must be one for which nobody can find a twin."""
    space = f"{state.caution} {state.side} {state.model}\0"
    options = f"{find.__name__} {plan.k} {plan.target} {plan.least} {space}".encode()
    numbers = xxhash.xxh3_128_digest(plan.vector.tobytes() + plan.decays.tobytes())
    return digest(numbers + options + programs.timeless(plan.program, plan.present))


def _entry(view: View, plan: Plan, found: Records, cutoff: float) -> bytes:
    if len(found) >= plan.k:
        cutoff = max(cutoff, found[plan.k - 1]["score"])
    candidates = programs.with_serials(
        found["serial"][: plan.k].tolist(), view.state.last_serial + 1
    )
    return _HEADER.pack(view.state.sequence, plan.now, plan.present, cutoff) + candidates
