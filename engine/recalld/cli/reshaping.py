"""The commands of `recalld team` that change a team's shape while it serves."""

import time
from contextlib import suppress
from typing import Annotated, Any, Literal

import typer

from recalld import ConflictError, Reembedding, Resharding, Team
from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, counted, note, print_result, sized
from recalld.cli.progress import POLL, progress_bar
from recalld.cli.store import Embedding, TeamInStore, existing_team
from recalld.cli.values import name_option, object_option, repeatable_option
from recalld.model.errors import InvalidArgumentError

_SHOWN = 5
_NEXT_STEPS = {
    "none": 'It uses "{model}", and is not being reembedded.',
    "filling": 'It uses "{model}". "{other_model}" is {progress:.0%} filled in.',
    "ready": 'It uses "{model}", and "{other_model}" is ready. Next: compare, switch or rollback.',
    "switched": 'It uses "{model}", and can go back to "{other_model}". Next: commit or rollback.',
}


@with_option_groups
def reshard(
    *,
    shards: Annotated[int | None, typer.Option(help="How many parts its index is to have.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only give the sizes.")] = False,
    cancel: Annotated[
        bool, typer.Option("--cancel", help="Take an unfinished reshard back.")
    ] = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Split or merge a team's shards while it serves. Ctrl-C cancels."""
    if cancel == (shards is not None) or (cancel and dry_run):
        raise InvalidArgumentError("give --shards, or --cancel alone.")
    with store.open() as client:
        team = existing_team(client, store.team_name)
        try:
            with progress_bar("Resharding", lambda: team.stats().reshard_progress):
                sizes = (
                    team.cancel_reshard()
                    if shards is None
                    else team.reshard(shards, dry_run=dry_run)
                )
        except KeyboardInterrupt:
            with suppress(ConflictError):  # It was done.
                if not (cancel or dry_run):
                    note(f"Cancelled. It has {_shards(team.cancel_reshard().shards)} again.")
            raise
    print_result(sizes, _plan(sizes) if dry_run else [f"It has {_shards(sizes.shards)}."], as_json)


@with_option_groups
def split(
    *,
    into: Annotated[str, name_option("The team that the memories go to.")],
    where: Annotated[Any, object_option('Which: {"agent": {"$in": ["ci", "docs"]}}.')],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Move the memories that match a filter to another team, with their history."""
    with store.open() as client:
        team = existing_team(client, store.team_name)
        if dry_run:
            total = team.count(all_users=True, where=where)
            print_result(total, [f"It would move {counted(total, 'memory', 'memories')}."], as_json)
            return
        moved = team.split(into, where=where)
    print_result(
        moved, [f'Moved {counted(moved.memories, "memory", "memories")} to "{into}".'], as_json
    )


@with_option_groups
def reembed(
    *,
    action: Annotated[
        Literal["status", "start", "compare", "switch", "rollback", "commit"] | None,
        typer.Argument(help="Default: start if --to is given, else status."),
    ] = None,
    to: Annotated[
        str | None, name_option("The new model: a hub name or a server's folder.")
    ] = None,
    to_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Its OpenAI-compatible endpoint.")
    ] = None,
    query: Annotated[
        list[str] | None, repeatable_option("TEXT", "Compare on this. Default: recent queries.")
    ] = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Move a team to another embedding model while it serves.

    `start` fills in the new vectors and compares. A server goes on filling if you stop waiting.
    """
    action = action or ("start" if to else "status")
    if (action == "start") != bool(to) or (to_url and not to):
        raise InvalidArgumentError("--to names the model for `start`, and for no other step.")
    with store.open(embedding) as client:
        team = existing_team(client, store.team_name)
        status = team.reembed(action, model=to, url=to_url, queries=query)
        if action == "start" and (status := _filled(team)).phase == "ready":
            status = team.reembed("compare", queries=query)
    print_result(status, _told(status), as_json)
    if status.error:
        raise typer.Exit(1)


@with_option_groups
def audit(
    *,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only measure.")] = False,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Measure recall on the team's recent queries, and recalibrate."""
    with store.open(embedding) as client:
        found = existing_team(client, store.team_name).audit(dry_run=dry_run)
    lines = [
        f"Recall on {counted(found.queries, 'recent query', 'recent queries')} was "
        f"{found.recall:.3f}, for a target of {found.target:.3f}.",
        f"It is now {found.recalibrated_recall:.3f}, at a caution of {found.caution:g}.",
    ]
    print_result(found, lines if found.queries else ["It has no recent queries to run."], as_json)


def _shards(count: int) -> str:
    return counted(count, "shard", "shards")


def _plan(sizes: Resharding) -> list[str]:
    return [
        f"From {sizes.previous_shards} to {_shards(sizes.shards)}, "
        f"of about {sized(sizes.shard_bytes)} each.",
        f"It builds {counted(sizes.rows, 'row', 'rows')} again, and meanwhile needs about "
        f"{sized(sizes.extra_ram_bytes)} more RAM and {sized(sizes.extra_disk_bytes)} more disk.",
    ]


def _filled(team: Team) -> Reembedding:
    with progress_bar("Embedding", lambda: team.reembed().progress):
        while (status := team.reembed()).phase == "filling" and not status.error:
            time.sleep(POLL)
    return status


def _told(status: Reembedding) -> list[str]:
    lines = []
    if status.overlap is not None:
        queries = counted(len(status.differences), "query", "queries")
        lines.append(f"On {queries}, {status.overlap:.0%} of the hits are the same.")
    for difference in status.differences[:_SHOWN]:
        if difference.lost or difference.gained:
            lines.append(f"{difference.overlap:4.0%}  {difference.query:.100}")
            lines += [f"      - {memory.text:.100}" for memory in difference.lost[:2]]
            lines += [f"      + {memory.text:.100}" for memory in difference.gained[:2]]
    models = {"model": status.model, "other_model": status.other_model}
    names = {role: model or "the caller's own" for role, model in models.items()}
    lines.append(_NEXT_STEPS[status.phase].format(progress=status.progress, **names))
    return lines + ([f"Filling is stuck: {status.error}"] if status.error else [])
