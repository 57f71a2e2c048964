"""The blocking client."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar

from recalld.client import calls
from recalld.client.records import Memory
from recalld.v1.recalld_pb2 import ListRequest

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Transport(Protocol):
    def send(self, method: str, request: Any) -> Any: ...

    def close(self) -> None: ...


def _method(
    verb: Callable[Concatenate[str, Arguments], calls.Call[Result]],
) -> "Callable[Concatenate[Team, Arguments], Result]":
    @wraps(verb)
    def method(team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        name, request, read = verb(team.name, *args, **kwargs)
        return read(team._transport.send(name, request))

    return method


def _paged(
    verb: Callable[Concatenate[str, Arguments], ListRequest],
) -> "Callable[Concatenate[Team, Arguments], Iterator[Memory]]":
    @wraps(verb)
    def method(
        team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Iterator[Memory]:
        name, request, read = calls.page(verb(team.name, *args, **kwargs))

        def pages(first: list[Memory]) -> Iterator[Memory]:
            yield from first
            while request.after:
                yield from read(team._transport.send(name, request))

        return pages(read(team._transport.send(name, request)))  # A bad request fails here.

    return method


class Team:
    """One team's memories. It is made by its first write, and reads as empty until then."""

    def __init__(self, transport: Transport, name: str) -> None:
        self._transport = transport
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
    """A store, from `recalld.open` or `recalld.connect`. Safe to share between threads."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def team(self, name: str) -> Team:
        return Team(self._transport, name)

    def teams(self) -> list[str]:
        name, request, read = calls.teams()
        return read(self._transport.send(name, request))

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
