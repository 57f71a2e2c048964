"""The blocking client."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar

from recalld.client.calls import Call, Pages, claims, memories, packs, recalls, sessions, teams
from recalld.client.records import Memory
from recalld.client.results import Health

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Transport(Protocol):
    def send(self, method: str, request: Any) -> Any: ...

    def close(self) -> None: ...


def _method(
    verb: Callable[Concatenate[str, Arguments], Call[Result]],
) -> "Callable[Concatenate[Team, Arguments], Result]":
    @wraps(verb)
    def method(team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        name, request, read = verb(team.name, *args, **kwargs)
        return read(team._transport.send(name, request))

    return method


def _iterated(
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> "Callable[Concatenate[Team, Arguments], Iterator[Memory]]":
    @wraps(verb)
    def method(
        team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Iterator[Memory]:
        call = verb(team.name, *args, **kwargs)

        def pages(first: list[Memory]) -> Iterator[Memory]:
            yield from first
            while call.request.after:
                yield from call.read(team._transport.send(*call))

        return pages(call.read(team._transport.send(*call)))  # A bad request fails here.

    return method


def _listed(
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> "Callable[Concatenate[Team, Arguments], list[Memory]]":
    iterate = _iterated(verb)

    @wraps(verb)
    def method(team: "Team", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Memory]:
        return list(iterate(team, *args, **kwargs))

    return method


class Team:
    """One team's memories. It is made by its first write, and reads as empty until then."""

    def __init__(self, transport: Transport, name: str) -> None:
        self._transport = transport
        self.name = name

    remember = _method(memories.remember)
    load = _method(memories.load)
    get = _method(memories.get)
    list = _iterated(memories.list_memories)
    count = _method(memories.count)
    forget = _method(memories.forget)
    erase = _method(memories.erase)
    once = _method(memories.once)

    recall = _method(recalls.recall)
    recall_batch = _method(recalls.recall_batch)
    prewarm = _method(recalls.prewarm)
    why_not = _method(recalls.why_not)
    trace = _method(recalls.trace)
    context = _method(packs.context)
    boot = _method(packs.boot)

    correct = _method(claims.correct)
    retract = _method(claims.retract)
    verify = _method(claims.verify)
    history = _listed(claims.history)
    why = _method(claims.why)
    due = _listed(claims.due)
    undermined = _listed(claims.undermined)
    conflicts = _listed(claims.conflicts)
    rule = _method(claims.rule)
    rulings = _method(claims.rulings)
    refit = _method(claims.refit)

    open_session = _method(sessions.open_session)
    append = _method(sessions.append)
    events = _listed(sessions.events)
    close_session = _method(sessions.close_session)
    sessions = _method(sessions.sessions)

    stats = _method(teams.stats)
    configure = _method(teams.configure)
    switch = _method(teams.switch)
    optimize = _method(teams.optimize)
    drop = _method(teams.drop)


class Client:
    """A store, from `recalld.open` or `recalld.connect`. Safe to share between threads."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def team(self, name: str) -> Team:
        return Team(self._transport, name)

    def teams(self) -> list[str]:
        return self._run(teams.teams())

    def health(self) -> Health:
        """What needs an operator's eye, such as a clock that has jumped."""
        return self._run(teams.health())

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, call: Call[Result]) -> Result:
        return call.read(self._transport.send(call.method, call.request))
