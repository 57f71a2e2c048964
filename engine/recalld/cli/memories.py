"""The commands that write, read and delete memories."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.output import (
    AsJson,
    exit_missing,
    fields_of,
    print_fields,
    print_memories,
    print_result,
)
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import (
    duration_option,
    name_option,
    object_option,
    text_argument,
    time_option,
    vector_option,
)
from recalld.client.records import Decay, Diversity, Kind, Mode, Source, Tier
from recalld.model.errors import InvalidArgumentError

app = typer.Typer()

WithVectors = Annotated[bool, typer.Option("--with-vectors", help="Include vectors in the JSON.")]


@dataclass(frozen=True)
class Fields:
    """The arguments of the SDK's `remember`."""

    text: Annotated[str | None, text_argument("What to remember.")] = None
    vector: Annotated[Any, vector_option("A vector to store instead of an embedding.")] = None
    id: Annotated[str | None, name_option("Writing an id again makes its next version.")] = None
    user: Annotated[str | None, name_option("Keep it private to this user.")] = None
    task: Annotated[str | None, name_option("The task that it belongs to.")] = None
    agent: Annotated[str | None, name_option("Who wrote it.")] = None
    session: Annotated[str | None, name_option("The session that wrote it.")] = None
    key: Annotated[
        str | None, name_option("What it is about. It replaces that key's last claim.")
    ] = None
    kind: Annotated[Kind | None, typer.Option(help="Sets how it ages. Default: fact.")] = None
    source: Annotated[Source | None, typer.Option(help="Sets its trust. Default: observed.")] = None
    confidence: Annotated[float | None, typer.Option(help="0 to 1. Default: 1.")] = None
    importance: Annotated[int | None, typer.Option(help="1 to 10. Default: 5.")] = None
    outcome: Annotated[str | None, name_option("A label such as success.")] = None
    pinned: Annotated[bool, typer.Option("--pinned", help="It never decays.")] = False
    evidence: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A memory that it rests on. Repeatable.")
    ] = None
    entities: Annotated[
        list[str] | None, typer.Option("--entity", metavar="NAME", help="A subject. Repeatable.")
    ] = None
    observed_at: Annotated[datetime | None, time_option("When it was true. Default: now.")] = None
    ttl: Annotated[timedelta | None, duration_option("Hide it after this long: 7d.")] = None
    tier: Annotated[Tier | None, typer.Option(help="Default: by its kind and key.")] = None
    metadata: Annotated[Any, object_option("An object to keep with it, and to filter by.")] = None


@dataclass(frozen=True)
class Scope:
    user: Annotated[str | None, name_option("The user whose memories are in scope.")] = None
    all_users: Annotated[bool, typer.Option("--all-users", help="Every user's memories.")] = False
    task: Annotated[str | None, name_option("Leave out other tasks.")] = None
    where: Annotated[Any, object_option('A filter: {"metadata.n": {"$gte": 2}}.')] = None


@dataclass(frozen=True)
class Ranking:
    half_life: Annotated[
        timedelta | None, duration_option("How fast freshness fades. Default: by kind.")
    ] = None
    floor: Annotated[
        float | None, typer.Option(help="The least freshness, 0 to 1. Default: by kind.")
    ] = None
    no_decay: Annotated[bool, typer.Option("--no-decay", help="Ignore age.")] = False
    diverse: Annotated[
        bool, typer.Option("--diverse", help="Avoid repeats, and include minority outcomes.")
    ] = False
    mmr: Annotated[
        float | None, typer.Option(help="Diverse, from 1 (by score) to 0 (by difference).")
    ] = None
    minority: Annotated[
        float | None, typer.Option(help="Diverse, with this share for minority outcomes.")
    ] = None
    per_session: Annotated[
        int | None, typer.Option(help="Diverse, with at most this many hits from a session.")
    ] = None

    def decay(self) -> Decay | bool:
        if self.half_life is None and self.floor is None:
            return not self.no_decay
        if self.no_decay:
            raise InvalidArgumentError("--no-decay cannot go with --half-life or --floor.")
        return Decay(self.half_life, self.floor)

    def diversity(self) -> Diversity | bool:
        names = ("mmr", "minority", "per_session")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        return Diversity(**given) if given else self.diverse


@app.command()
@with_option_groups
def remember(
    memory: Fields, store: TeamInStore, embedding: Embedding, as_json: AsJson = False
) -> None:
    """Write a memory, and print its id."""
    with store.open_team(embedding, create=True) as team:
        stored = team.remember(**vars(memory))
    print_result(fields_of(stored), [stored.id], as_json)


@app.command()
@with_option_groups
def recall(
    *,
    text: Annotated[str | None, text_argument("The question.")] = None,
    vector: Annotated[Any, vector_option("A vector to search by instead.")] = None,
    k: Annotated[int, typer.Option("-k", "--k", help="How many memories.")] = 10,
    mode: Annotated[Mode | None, typer.Option(help="Default: hybrid.")] = None,
    min_relevance: Annotated[
        float | None, typer.Option(help="Leave out weaker hits. 0 to 1; try 0.3.")
    ] = None,
    scope: Scope,
    ranking: Ranking,
    now: Annotated[datetime | None, time_option("Count ages from this time.")] = None,
    recall_target: Annotated[
        float | None, typer.Option(help="0.5 to 1, which is exact. Default: 0.95.")
    ] = None,
    with_vectors: WithVectors = False,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Print the memories that score best for a question."""
    with store.open_team(embedding) as team:
        hits = team.recall(
            text,
            vector=vector,
            k=k,
            mode=mode,
            min_relevance=min_relevance,
            decay=ranking.decay(),
            diversity=ranking.diversity(),
            now=now,
            recall_target=recall_target,
            with_vectors=with_vectors,
            **vars(scope),
        )
    print_memories(hits, as_json)


@app.command()
@with_option_groups
def get(
    *,
    id: Annotated[str, typer.Argument(metavar="ID", help="The memory's id.")],
    user: Annotated[
        str | None, name_option("Try this user's memory before the shared one.")
    ] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print every field of one memory."""
    with store.open_team() as team:
        memory = team.get(id, user=user)
    if memory is None:
        hint = "" if user else " A private one needs --user."
        exit_missing(f'team "{team.name}" has no memory "{id}".{hint}')
    print_fields(fields_of(memory) if as_json else memory.to_dict(), as_json)


@app.command("list")
@with_option_groups
def list_memories(
    scope: Scope, store: TeamInStore, with_vectors: WithVectors = False, as_json: AsJson = False
) -> None:
    """Print memories in the order of their first writing."""
    with store.open_team() as team:
        print_memories(team.list(with_vectors=with_vectors, **vars(scope)), as_json)


@app.command()
@with_option_groups
def count(scope: Scope, store: TeamInStore, as_json: AsJson = False) -> None:
    """Print how many memories `list` would give."""
    with store.open_team() as team:
        total = team.count(**vars(scope))
    print_result(total, [str(total)], as_json)


@app.command()
@with_option_groups
def forget(
    *,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="Or give --where.")] = None,
    scope: Scope,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Delete by id or by filter, in just the scope that is named."""
    with store.open_team() as team:
        total = team.forget(id, **vars(scope))
    print_result(total, [f"Forgot {total:,} {'memory' if total == 1 else 'memories'}."], as_json)
