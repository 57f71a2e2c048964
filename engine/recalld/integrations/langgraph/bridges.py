"""Running awaitable code on a blocking team, and waiting for it on an async one."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import cache
from typing import Any

from recalld.client.blocking import Team
from recalld.client.records import Memory


class Immediate:
    """A blocking team with the methods of an async one. They never suspend."""

    def __init__(self, team: Team) -> None:
        self._team = team

    def __getattr__(self, name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        async def call(*args: Any, **kwargs: Any) -> Any:
            return getattr(self._team, name)(*args, **kwargs)

        return call

    async def list(self, **options: Any) -> AsyncIterator[Memory]:
        for memory in self._team.list(**options):
            yield memory


def run_immediately[Result](work: Coroutine[Any, Any, Result]) -> Result:
    """For work that never suspends. It needs no event loop, and may be called inside one."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("a call of a blocking team was suspended.")


def run_in_background[Result](work: Coroutine[Any, Any, Result]) -> Result:
    """Not on the caller's loop, which this call may be blocking."""
    return asyncio.run_coroutine_threadsafe(work, _background_loop()).result()


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="recalld-langgraph", daemon=True).start()
    return loop
