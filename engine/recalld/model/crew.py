"""Spare threads for one call's work. Kernels and the model release the GIL, so they use cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

CORES = min(os.process_cpu_count() or 1, 8)  # More would mostly wait for the GIL.
_threads = ThreadPoolExecutor(max(CORES - 1, 1), "recalld-crew")


def share_out[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The caller works too, and never waits for a helper that is busy elsewhere."""
    waiting = list(enumerate(items))[::-1]
    results: dict[int, Result] = {}

    def take_turns() -> None:
        try:
            while job := _next(waiting):
                results[job[0]] = work(job[1])
        finally:
            waiting.clear()

    helpers = []
    with suppress(RuntimeError):  # The pool shuts when the main thread ends, and others may go on.
        for _ in range(min(CORES, len(items)) - 1):
            helpers.append(_threads.submit(take_turns))
    try:
        take_turns()
    finally:
        failures = [helper.exception() for helper in helpers if not helper.cancel()]
    for failure in filter(None, failures):
        raise failure
    return [results[position] for position in range(len(items))]


def _next[Item](waiting: list[Item]) -> Item | None:
    try:
        return waiting.pop()
    except IndexError:
        return None
