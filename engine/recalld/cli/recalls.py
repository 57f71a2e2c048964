"""The commands that recall, or ask why a recall answered as it did."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, NoReturn

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.listing import print_memories, print_memory
from recalld.cli.options import Asker, AskingSession, Id, ReadScope, Users, WithVectors
from recalld.cli.output import (
    FELL_BACK,
    SWITCHED_OFF,
    AsJson,
    exit_missing,
    fields_of,
    note,
    print_fields,
    print_result,
)
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import (
    duration_option,
    name_option,
    repeatable_option,
    text_argument,
    time_option,
    vector_option,
)
from recalld.client.records import Decay, Diversity, Mode
from recalld.model.errors import InvalidArgumentError

TraceId = Annotated[str, typer.Argument(metavar="TRACE", help="The trace's id.")]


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


@dataclass(frozen=True, kw_only=True)
class Search:
    text: Annotated[str | None, text_argument("The question.")] = None
    vector: Annotated[Any, vector_option("A vector to search by instead.")] = None
    k: Annotated[int, typer.Option("-k", "--k", help="How many memories.")] = 10
    mode: Annotated[Mode | None, typer.Option(help="Default: hybrid.")] = None
    min_relevance: Annotated[
        float | None, typer.Option(help="Leave out weaker hits. 0 to 1; try 0.3.")
    ] = None
    scope: ReadScope
    agent: Asker = None
    session: AskingSession = None
    ranking: Ranking
    now: Annotated[datetime | None, time_option("Count ages from this time.")] = None
    as_of: Annotated[datetime | None, time_option("Answer from what the store held then.")] = None
    valid_at: Annotated[datetime | None, time_option("Answer from what was true then.")] = None
    follow: Annotated[
        list[str] | None,
        repeatable_option("LINK", "Add memories linked by a relation, entities, evidence or '*'."),
    ] = None
    recall_target: Annotated[
        float | None, typer.Option(help="0.5 to 1, which is exact. Default: 0.95.")
    ] = None

    def options(self) -> dict[str, Any]:
        """All but the text, as the SDK takes them."""
        own = {n: value for n, value in vars(self).items() if n not in ("text", "scope", "ranking")}
        ranking = {"decay": self.ranking.decay(), "diversity": self.ranking.diversity()}
        return own | vars(self.scope) | ranking


@with_option_groups
def recall(
    *,
    search: Search,
    explain: Annotated[bool, typer.Option("--explain", help="Give each score in parts.")] = False,
    with_vectors: WithVectors = False,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Print the memories that score best for a question."""
    with store.open_team(embedding) as team:
        options = search.options()
        hits = team.recall(search.text, explain=explain, with_vectors=with_vectors, **options)
    if as_json:
        shared = {"trace_id": hits.trace_id, "fallback": hits.fallback}
        print_result([fields_of(hit) | shared for hit in hits], [], as_json)
    if hits.fallback:
        note(FELL_BACK.format(hits.fallback))
    if hits.off:
        note(SWITCHED_OFF)
    elif not as_json:
        print_memories(hits, as_json)
        note(f"Trace: {hits.trace_id}")


@with_option_groups
def prewarm(
    *,
    agent: Asker = None,
    user: Annotated[str | None, name_option("The user that it will recall for.")] = None,
    task: Annotated[str | None, name_option("The task that it will recall for.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Have a server get ready for an agent's first recall."""
    with store.open_team() as team:
        total = team.prewarm(agent=agent, user=user, task=task)
    print_result(total, [f"Memories now in RAM: {total:,}."], as_json)


@with_option_groups
def why_not(
    id: Id, search: Search, store: TeamInStore, embedding: Embedding, as_json: AsJson = False
) -> None:
    """Name the stage at which a recall drops a memory."""
    with store.open_team(embedding) as team:
        verdict = team.why_not(id, search.text, **search.options())
    print_result(verdict, [f"{verdict.stage}: {verdict.detail}"], as_json)


@with_option_groups
def trace(
    id: TraceId,
    users: Users,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print a past recall: its query, hits and runners-up."""
    with store.open_team() as team:
        found = team.trace(id, **vars(users))
    if found is None:
        exit_no_trace(store, id)
    if as_json:
        print_result(found, [], as_json)
        return
    query = found.query or "(a vector)"
    print_fields({"at": found.at, "query": query, "options": found.options}, as_json)
    for heading, hits in (("Hits", found.hits), ("Runners-up", found.runners_up)):
        typer.echo(f"\n{heading}:" if hits else f"\n{heading}: none")
        for hit in hits:
            print_memory(hit)


def exit_no_trace(store: TeamInStore, id: str) -> NoReturn:
    exit_missing(
        f'team "{store.team_name}" has no trace "{id}". Only recent ones are kept, and each needs '
        "the --user or --all-users of its recall."
    )
