"""The commands that print context packs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.options import Asker, AskingSession
from recalld.cli.output import FELL_BACK, SWITCHED_OFF, AsJson, note, print_result
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import (
    name_option,
    object_option,
    text_argument,
    time_option,
    typed_duration,
    vector_option,
)
from recalld.client.packs import BootPack, ContextPack
from recalld.packs.packing import DEFAULT_BUDGET, DEFAULT_MIN_RELEVANCE


@dataclass(frozen=True)
class PackOptions:
    query: Annotated[str | None, text_argument("What the agent is about to work on.")] = None
    vector: Annotated[Any, vector_option("A vector to use in place of its embedding.")] = None
    budget: Annotated[int, typer.Option(help="The most tokens, by estimate.")] = DEFAULT_BUDGET
    user: Annotated[str | None, name_option("Add this user's memories to the shared.")] = None
    task: Annotated[str | None, name_option("Leave out other tasks.")] = None
    now: Annotated[datetime | None, time_option("Count ages from this time.")] = None


@with_option_groups
def context(
    *,
    options: PackOptions,
    agent: Asker = None,
    session: AskingSession = None,
    k: Annotated[int, typer.Option("-k", "--k", help="The most hits.")] = 10,
    min_relevance: Annotated[
        float, typer.Option(help="Leave out weaker hits. 0 to 1.")
    ] = DEFAULT_MIN_RELEVANCE,
    where: Annotated[Any, object_option("A filter on the hits alone.")] = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Print standing memories and the best hits, for a prompt."""
    with store.open_team(embedding) as team:
        pack = team.context(
            agent=agent,
            session=session,
            k=k,
            min_relevance=min_relevance,
            where=where,
            **vars(options),
        )
    _print_pack(pack, as_json)


@with_option_groups
def boot(
    *,
    options: PackOptions,
    agent: Annotated[str | None, name_option("The agent that is starting.")] = None,
    session: Annotated[str | None, name_option("The new session, if it has events.")] = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Print the context pack for a session's start.

    The pack goes to standard output, and its diagnostic to standard error.
    """
    with store.open_team(embedding) as team:
        pack = team.boot(agent=agent, session=session, **vars(options))
    _print_pack(pack, as_json)


def _print_pack(pack: ContextPack, as_json: bool) -> None:
    print_result(pack, pack.text.splitlines(), as_json)
    if not as_json:
        for line in [SWITCHED_OFF] if pack.off else _diagnostic(pack):
            note(line)


def _diagnostic(pack: ContextPack) -> Iterator[str]:
    if isinstance(pack, BootPack):
        yield "Every part loaded." if pack.complete else "The pack is incomplete."
        if pack.gap is not None:
            yield f"The last session was active {typed_duration(pack.gap)} ago."
        age = "stale" if pack.handoff_stale else "fresh"
        yield f"The handoff is {age}." if pack.handoff else "The pack has no handoff."
        if pack.contradicted:
            yield f"The pack contradicts itself in: {', '.join(pack.contradicted)}."
    totals: Counter[tuple[str, str]] = Counter()
    for omission in pack.omitted:
        totals[omission.part, omission.reason] += omission.count
    for (part, reason), total in totals.items():
        yield f"Left out of {part}: {total:,} ({reason})."
    for failure in pack.failures:
        if failure.message == pack.fallback:
            yield FELL_BACK.format(pack.fallback)
        else:
            yield f"The {failure.part} failed to load: {failure.message}"
