"""What callers asked and were told, and the promises that this must keep.

A memory's versions only rise, and its id is never used again once it is forgotten. So each read
can be judged by itself, with no search for an order.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from recalld.cluster.copy import STALENESS

ABSENT, FORGOTTEN = 0, math.inf  # As versions.

Answer = Literal["done", "refused", "unknown"]


@dataclass(slots=True)
class Call:
    """A forget is a write of the version FORGOTTEN. A guard is done for the caller that won it."""

    verb: Literal["write", "read", "guard"]
    caller: str
    id: str
    version: float = ABSENT  # That a write was to make, or that a read found.
    text: str = ""  # No two writes have the same.
    sequence: int = 0
    answer: Answer = "unknown"
    began: float = 0.0
    ended: float = math.inf
    by_owner: bool = False  # No replica may answer.
    error: str = ""


def violations(history: Sequence[Call]) -> list[str]:
    """Of one team's."""
    found = list(_of_sequences(_done(history, "write")))
    for calls in _by_id(history):
        found += [*_of_guard(calls), *_of_versions(calls), *_of_reads(calls)]
    return found


def lagging_reads(history: Sequence[Call]) -> int:
    """Those that missed an acknowledged write, as only a replica's may."""
    count = 0
    for calls in _by_id(history):
        due = _highest(_done(calls, "write"), _version)
        count += sum(ABSENT < read.version < due(read.began) for read in _done(calls, "read"))
    return count


def _of_sequences(writes: Sequence[Call]) -> Iterator[str]:
    numbered = [write for write in writes if write.sequence]
    for sequence, times in Counter(write.sequence for write in numbered).items():
        if times > 1:
            yield f"two owners: the sequence number {sequence} was acknowledged {times} times"
    highest_before = _highest(numbered, lambda write: write.sequence)
    for write in numbered:
        if write.sequence < highest_before(write.began):
            yield f"sequence numbers ran backwards: {write}"


def _of_guard(calls: Sequence[Call]) -> Iterator[str]:
    answers = Counter(call.answer for call in calls if call.verb == "guard")
    if answers["done"] > 1:
        yield f'two owners: the guard "{calls[0].id}" was won {answers["done"]} times'
    if answers.keys() == {"refused"}:
        yield f'applied twice: every caller was told that another had won "{calls[0].id}"'


def _of_versions(calls: Sequence[Call]) -> Iterator[str]:
    attempts = {call.text: call for call in calls if call.verb == "write" and call.text}
    texts: dict[float, str] = {}
    for call in [*_done(calls, "write"), *_done(calls, "read")]:
        if call.version in (ABSENT, FORGOTTEN):
            continue
        if texts.setdefault(call.version, call.text) != call.text:
            yield f'two owners: this version was also "{texts[call.version]}": {call}'
        attempt = attempts.get(call.text)
        if not attempt or attempt.began > call.ended:
            yield f"nobody had written this: {call}"
        elif attempt.answer == "refused" or attempt.version != call.version:
            yield f"applied twice, or though refused: {attempt} was found by {call}"
    for call in attempts.values():
        winner = attempts.get(texts.get(call.version, ""))
        if call.answer == "refused" and winner and winner.began > call.ended:
            yield f"refused for a version that nobody had made yet: {call}"


def _of_reads(calls: Sequence[Call]) -> Iterator[str]:
    writes = _done(calls, "write")
    anyones = _highest(writes, _version)
    own = {
        caller: _highest([w for w in writes if w.caller == caller], _version)
        for caller in {call.caller for call in calls}
    }
    forgets = (call.began for call in calls if call.version == FORGOTTEN)
    first_forget = min(forgets, default=math.inf)
    for read in _done(calls, "read"):
        if read.version == ABSENT and first_forget < read.ended:
            continue
        due = anyones(read.began - (0 if read.by_owner else STALENESS))
        if (due := max(due, own[read.caller](read.began))) == FORGOTTEN:
            yield f"forgotten, and back again: {read}"
        elif read.version < due:
            yield f"lost or stale, since version {due:g} had been acknowledged: {read}"


def _by_id(history: Iterable[Call]) -> Iterable[list[Call]]:
    groups = defaultdict(list)
    for call in history:
        groups[call.id].append(call)
    return groups.values()


def _version(call: Call) -> float:
    return call.version


def _done(calls: Iterable[Call], verb: str) -> list[Call]:
    return [call for call in calls if call.verb == verb and call.answer == "done"]


def _highest(writes: Iterable[Call], measure: Callable[[Call], float]) -> Callable[[float], float]:
    """Gives the highest measure of those that were acknowledged before a moment."""
    ordered = sorted(writes, key=lambda write: write.ended)
    ends, highs = [w.ended for w in ordered], [0, *accumulate(map(measure, ordered), max)]
    return lambda moment: highs[bisect_left(ends, moment)]
