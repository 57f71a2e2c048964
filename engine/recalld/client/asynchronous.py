"""The async client."""

from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, Self

from recalld.client import calls
from recalld.client.blocking import Arguments, Result
from recalld.client.grpc_async import AsyncGrpcTransport
from recalld.client.records import Memory
from recalld.v1.recalld_pb2 import ListRequest


def _method(
    verb: Callable[Concatenate[str, Arguments], calls.Call[Result]],
) -> "Callable[Concatenate[Team, Arguments], Coroutine[Any, Any, Result]]":
    @wraps(verb)
    async def method(team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await team._client._run(verb(team.name, *args, **kwargs))

    return method


def _paged(
    verb: Callable[Concatenate[str, Arguments], ListRequest],
) -> "Callable[Concatenate[Team, Arguments], AsyncIterator[Memory]]":
    @wraps(verb)
    async def method(
        team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncIterator[Memory]:
        call = calls.page(verb(team.name, *args, **kwargs))
        while True:
            for memory in await team._client._run(call):
                yield memory
            if not call.request.after:
                return

    return method


class Team:
    """`recalld.Team`, with methods to await and a `list` for `async for`."""

    def __init__(self, client: "Client", name: str) -> None:
        self._client = client
        self.name = name

    remember = _method(calls.remember)
    load = _method(calls.load)
    recall = _method(calls.recall)
    recall_batch = _method(calls.recall_batch)
    context = _method(calls.context)
    get = _method(calls.get)
    list = _paged(calls.list_memories)
    count = _method(calls.count)
    forget = _method(calls.forget)
    stats = _method(calls.stats)
    configure = _method(calls.configure)
    optimize = _method(calls.optimize)
    drop = _method(calls.drop)


class Client:
    """A store, from `recalld.aio.connect`. Safe to share between tasks and event loops."""

    def __init__(self, transport: AsyncGrpcTransport) -> None:
        self._transport = transport

    def team(self, name: str) -> Team:
        return Team(self, name)

    async def teams(self) -> list[str]:
        return await self._run(calls.teams())

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def _run(self, call: calls.Call[Result]) -> Result:
        return call.read(await self._transport.send(call.method, call.request))
