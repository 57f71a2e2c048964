"""The blocking client."""

from collections.abc import Callable, Iterator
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
    def send(self, method: str, request: Any) -> Any: ...

    def close(self) -> None: ...


def _method[**Arguments, Result](
    verb: Callable[Concatenate[str, Arguments], Call[Result]],
) -> Callable[Concatenate[Team, Arguments], Result]:
    @wraps(verb)
    def method(team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        name, request, read = verb(team.name, *args, **kwargs)
        return read(team._transport.send(name, request))

    return method


def _iterated[**Arguments](
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> Callable[Concatenate[Team, Arguments], Iterator[Memory]]:
    @wraps(verb)
    def method(
        team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Iterator[Memory]:
        call = verb(team.name, *args, **kwargs)

        def pages(first: list[Memory]) -> Iterator[Memory]:
            yield from first
            while call.request.after:
                yield from call.read(team._transport.send(*call))

        return pages(call.read(team._transport.send(*call)))  # A bad request fails here.

    return method


def _listed[**Arguments](
    verb: Callable[Concatenate[str, Arguments], Pages],
) -> Callable[Concatenate[Team, Arguments], list[Memory]]:
    iterate = _iterated(verb)

    @wraps(verb)
    def method(team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Memory]:
        return list(iterate(team, *args, **kwargs))

    return method


def _of_store[**Arguments, Result](
    verb: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate[Client, Arguments], Result]:
    @method_for(verb)
    def method(client: Client, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return client._run(verb(*args, **kwargs))

    return method


def _scripted[**Arguments, Result](
    verb: Callable[Concatenate[str, Arguments], Script[Result]],
) -> Callable[Concatenate[Team, Arguments], Result]:
    @wraps(verb)
    def method(team: Team, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return _play(verb(team.name, *args, **kwargs), team._transport)

    return method


def _scripted_of_store[**Arguments, Result](
    verb: Callable[Arguments, Script[Result]],
) -> Callable[Concatenate[Client, Arguments], Result]:
    @method_for(verb)
    def method(client: Client, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return _play(verb(*args, **kwargs), client._transport)

    return method


def _play[Result](script: Script[Result], transport: Transport) -> Result:
    with closing(script):
        try:
            call = next(script)
            while True:
                call = script.send(call.read(transport.send(call.method, call.request)))
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


class Team:
    """One team's memories. It is made by its first write, and reads as empty until then."""

    def __init__(self, transport: Transport, name: str) -> None:
        self._transport = transport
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
    """A store, from `recalld.open` or `recalld.connect`. Safe to share between threads."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def team(self, name: str) -> Team:
        return Team(self._transport, name)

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

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run[Result](self, call: Call[Result]) -> Result:
        return call.read(self._transport.send(call.method, call.request))
