"""Spare threads for one call's work. Kernels and the model release the GIL, so they use cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_HELPERS = min(os.cpu_count() or 1, 4) - 1  # More would mostly wait for the GIL.


class Crew:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(max(_HELPERS, 1), "recalld-crew")

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The caller works too, and never waits for a helper that is busy elsewhere."""
        waiting = list(enumerate(items))[::-1]
        results: dict[int, Result] = {}

        def take_turns() -> None:
            try:
                while job := _next(waiting):
                    results[job[0]] = work(job[1])
            finally:
                waiting.clear()

        helpers = [self._threads.submit(take_turns) for _ in range(min(_HELPERS, len(items) - 1))]
        try:
            take_turns()
        finally:
            failures = [helper.exception() for helper in helpers if not helper.cancel()]
        for failure in filter(None, failures):
            raise failure
        return [results[position] for position in range(len(items))]

    def stop(self) -> None:
        self._threads.shutdown()


def _next(waiting: list[Item]) -> Item | None:
    try:
        return waiting.pop()
    except IndexError:
        return None
