"""The commands with which a person settles what agents disagree on."""

import shlex
from typing import Annotated

import typer

from recalld import Memory, Ruling
from recalld.cli.claims import changing, print_version
from recalld.cli.groups import with_option_groups
from recalld.cli.listing import SCOPE_HINT, named, print_entry, text_of, with_reason
from recalld.cli.options import Judgement, Users, UsersAndTask
from recalld.cli.output import (
    AsJson,
    inert,
    members_of,
    print_each,
    print_fields,
    print_result,
)
from recalld.cli.store import TeamInStore
from recalld.cli.values import typed_time


@with_option_groups
def conflicts(scope: UsersAndTask, store: TeamInStore, as_json: AsJson = False) -> None:
    """List the open conflicts, each with all of its sides."""

    def print_conflict(memory: Memory) -> None:
        typer.echo(inert("  ".join([f"- {memory.id}", *named(memory, "user", "task", "key")])))
        for side in (memory, *memory.rivals):
            print_version(side, "  ")
        typer.echo(inert(f"  To settle it: {_ruling_command(memory, store)}"))

    with store.open_team() as team:
        disputed = team.conflicts(**vars(scope))
    print_each(disputed, print_conflict, as_json, f"No conflicts are open. {SCOPE_HINT}")


@with_option_groups
def rule(
    *,
    judgement: Judgement,
    winner: Annotated[
        int, typer.Argument(metavar="VERSION", help="The number of the one that is right.")
    ],
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Settle a conflict in favour of one version."""
    with store.open_team() as team, changing(team, judgement.id, judgement.user):
        memory = team.rule(winner=winner, **vars(judgement))
    restated = "" if memory.version == winner else f", as version {memory.version}"
    print_result(memory, [f"Version {winner} stands{restated}: {text_of(memory)}"], as_json)


@with_option_groups
def rulings(users: Users, store: TeamInStore, as_json: AsJson = False) -> None:
    """List the rulings, the oldest first."""
    with store.open_team() as team:
        found = team.rulings(**vars(users))
    print_each(found, _print_ruling, as_json, f"There are no rulings. {SCOPE_HINT}")


@with_option_groups
def refit(store: TeamInStore, as_json: AsJson = False) -> None:
    """Fit the weights that settle conflicts to the rulings."""
    with store.open_team() as team:
        print_fields(members_of(team.refit()), as_json)


def _ruling_command(memory: Memory, store: TeamInStore) -> str:
    options = {"user": memory.user, **vars(store)}
    words = [word for name, value in options.items() if value for word in (f"--{name}", str(value))]
    if memory.id.startswith("-"):  # An agent's id must not become the person's option.
        return shlex.join(["recalld", "rule", *words, "--", memory.id, "VERSION"])
    return shlex.join(["recalld", "rule", memory.id, "VERSION", *words])


def _print_ruling(ruling: Ruling) -> None:
    verdict = f"v{ruling.winner} over {', '.join(f'v{loser}' for loser in ruling.losers)}"
    facts = [ruling.id, typed_time(ruling.at), *named(ruling, "user")]
    print_entry("- ", with_reason(verdict, ruling.reason), facts)
