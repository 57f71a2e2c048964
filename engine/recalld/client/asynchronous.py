"""The async client."""

from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from contextlib import closing
from functools import wraps
from typing import Any, Concatenate, Protocol, Self

from recalld.client.calls import (
    Call,
    Pages,
    Script,
    access,
    claims,
    cluster,
    memories,
    method_for,
    operations,
    packs,
    recalls,
    sessions,
    teams,
    transfers,
    upkeep,
)
from recalld.client.records import Memory


class Transport(Protocol):
    async def send(self, method: str, request: Any) -> Any: ...

    async def close(self) -> None: ...


def _method[**Arguments, Result](
    verb: Callable[Concatenate[str, Arguments], Call[Result]],
) -> Callable[Concatenate[Team, Arguments], Coroutine[Any, Any, Result]]:
    @wraps(verb)
    async def method(team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await team._client._run(verb(team.name, *args, **kwargs))

    return method


def _iterated[**Arguments](
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> Callable[Concatenate[Team, Arguments], AsyncIterator[Memory]]:
    @wraps(verb)
    async def method(
        team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncIterator[Memory]:
        call = verb(team.name, *args, **kwargs)
        while True:
            for memory in await team._client._run(Call(*call, call.read)):
                yield memory
            if not call.request.after:
                return

    return method


def _listed[**Arguments](
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> Callable[Concatenate[Team, Arguments], Coroutine[Any, Any, list[Memory]]]:
    iterate = _iterated(verb)

    @wraps(verb)
    async def method(
        team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> list[Memory]:
        return [memory async for memory in iterate(team, *args, **kwargs)]

    return method


def _of_store[**Arguments, Result](
    verb: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate[Client, Arguments], Coroutine[Any, Any, Result]]:
    @method_for(verb)
    async def method(
        client: Client, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await client._run(verb(*args, **kwargs))

    return method


def _scripted[**Arguments, Result](
    verb: Callable[Concatenate[str, Arguments], Script[Result]],
) -> Callable[Concatenate[Team, Arguments], Coroutine[Any, Any, Result]]:
    @wraps(verb)
    async def method(team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await _play(verb(team.name, *args, **kwargs), team._client._transport)

    return method


def _scripted_of_store[**Arguments, Result](
    verb: Callable[Arguments, Script[Result]],
) -> Callable[Concatenate[Client, Arguments], Coroutine[Any, Any, Result]]:
    @method_for(verb)
    async def method(
        client: Client, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await _play(verb(*args, **kwargs), client._transport)

    return method


async def _play[Result](script: Script[Result], transport: Transport) -> Result:
    with closing(script):
        try:
            call = next(script)
            while True:
                call = script.send(call.read(await transport.send(call.method, call.request)))
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


class Team:
    """`recalld.Team`, with methods to await and a `list` for `async for`."""

    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self.name = name

    remember = _method(memories.remember)
    load = _method(memories.load)
    load_new = _method(memories.load_new)
    get = _method(memories.get)
    list = _iterated(memories.list_memories)
    count = _method(memories.count)
    forget = _method(memories.forget)
    erase = _method(memories.erase)
    prolong = _method(memories.prolong)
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

    policy = _method(upkeep.policy)
    compact = _method(upkeep.compact)
    archive = _method(upkeep.archive)
    unarchive = _method(upkeep.unarchive)
    feedback = _method(upkeep.feedback)
    usage = _method(upkeep.usage)
    topics = _listed(upkeep.topics)
    publish = _scripted(upkeep.publish)
    health = _method(upkeep.health)

    stats = _method(teams.stats)
    configure = _method(teams.configure)
    switch = _method(teams.switch)
    optimize = _method(teams.optimize)
    drop = _method(teams.drop)

    move = _method(cluster.move)
    replicate = _method(cluster.replicate)
    reshard = _method(operations.reshard)
    cancel_reshard = _method(operations.cancel_reshard)
    split = _method(operations.split)
    reembed = _method(operations.reembed)
    audit = _method(operations.audit)
    export = _scripted(transfers.export)
    import_file = _scripted(transfers.import_file)


class Client:
    """A store, from `recalld.aio.connect`. Safe to share between tasks and event loops."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def team(self, name: str) -> Team:
        return Team(self, name)

    health = _of_store(teams.health)
    teams = _of_store(teams.teams)
    backup = _scripted_of_store(transfers.backup)
    save_erasures = _scripted_of_store(transfers.save_erasures)
    doctor = _of_store(operations.doctor)
    drain = _scripted_of_store(cluster.drain)
    rebalance = _scripted_of_store(cluster.rebalance)
    cluster = _of_store(cluster.cluster)
    status = _of_store(access.status)
    create_key = _of_store(access.create_key)
    list_keys = _of_store(access.list_keys)
    revoke_key = _of_store(access.revoke_key)
    audit_log = _of_store(access.audit_log)

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def _run[Result](self, call: Call[Result]) -> Result:
        return call.read(await self._transport.send(call.method, call.request))
