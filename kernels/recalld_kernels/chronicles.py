"""Which record of each memory stood at another time."""

import numpy as np

from recalld_kernels.jit import FLAG, INTEGER, kernel, loop, reads
from recalld_kernels.layout import Integers, Records

# A memory's entries lie together, by rising serial.
ENTRY = np.dtype(
    [(name, np.int64) for name in ("ordinal", "serial", "written", "observed", "status")]
)
STANDING, LATE, OUTWEIGHED, WRONG, OUTDATED, ERASED = range(6)
NEVER = np.iinfo(np.int64).max

_NONE = -1


@loop
def _held_at(entries: Records, moment: int) -> int:
    """The record that was current. It may be a retraction, or have been erased."""
    for at in range(len(entries) - 1, -1, -1):
        status = entries[at].status
        if status != LATE and status != OUTWEIGHED and entries[at].written <= moment:
            return at
    return _NONE


@loop
def _true_at(entries: Records, moment: int, known_at: int, periods: Integers) -> int:
    """A version is true from when it was observed until the next one was, unless it is wrong.

    `periods` is room for a (start, entry) for each entry.
    """
    count, current = 0, _NONE
    for at in range(len(entries)):
        entry = entries[at]
        if entry.written > known_at or entry.status == OUTWEIGHED:
            continue
        place, start, holder = count, entry.observed, at
        if entry.status == LATE:
            if current != _NONE and start >= entries[current].observed:
                continue
            while place and periods[place - 1, 0] > start:
                periods[place, 0], periods[place, 1] = periods[place - 1, 0], periods[place - 1, 1]
                place -= 1
        elif entry.status == OUTDATED:
            start, holder = max(entry.written, start), _NONE
        else:
            while count and periods[count - 1, 0] >= start:
                count -= 1
            place, holder, current = count, at if entry.status == STANDING else _NONE, at
        periods[place, 0], periods[place, 1] = start, holder
        count += 1
    while count and periods[count - 1, 0] > moment:
        count -= 1
    return int(periods[count - 1, 1]) if count else _NONE


@kernel(reads(ENTRY), INTEGER, INTEGER, FLAG, INTEGER)
def exchanges(
    entries: Records, last_serial: int, known_at: int, by_validity: bool, valid_at: int
) -> tuple[Integers, Integers]:
    """The serials of current records that did not stand then, and of those that stood instead.

    Entries past `last_serial` are not durable yet.
    """
    out, into = np.empty(len(entries), np.int64), np.empty(len(entries), np.int64)
    periods, outs, intos, stop = np.empty((len(entries), 2), np.int64), 0, 0, 0
    while stop < len(entries):
        start = shown = stop
        while stop < len(entries) and entries[stop].ordinal == entries[start].ordinal:
            shown += int(entries[stop].serial <= last_serial)
            stop += 1
        own = entries[start:shown]
        current = _held_at(own, NEVER)
        then = (
            _true_at(own, valid_at, known_at, periods) if by_validity else _held_at(own, known_at)
        )
        if current != _NONE and then != current:
            out[outs] = own[current].serial
            outs += 1
            if then != _NONE and own[then].status != ERASED:
                into[intos] = own[then].serial
                intos += 1
    return out[:outs], into[:intos]
