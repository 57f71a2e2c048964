"""`recalld team`."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from recalld.cli import policies, reshaping
from recalld.cli.groups import with_option_groups
from recalld.cli.options import Yes
from recalld.cli.output import AsJson, confirm, members_of, print_fields, print_result
from recalld.cli.store import DEFAULT_TEAM, Store, TeamInStore, existing_team
from recalld.cli.values import duration_option, name_option
from recalld.model.errors import InvalidArgumentError

app = typer.Typer(help="List, inspect, reshape and delete teams.", no_args_is_help=True)

Name = Annotated[str | None, typer.Argument(metavar="NAME", help="The same as --team NAME.")]


@app.command("list")
@with_option_groups
def list_teams(store: Store, as_json: AsJson = False) -> None:
    """Print the name of each team."""
    with store.open() as client:
        names = client.teams()
    print_result(names, names, as_json)


@app.command()
@with_option_groups
def show(*, name: Name = None, store: TeamInStore, as_json: AsJson = False) -> None:
    """Print a team's size, model, index and settings."""
    name = _chosen(name, store.team, DEFAULT_TEAM)
    with store.open() as client:
        print_fields(members_of(existing_team(client, name).stats()), as_json)


@app.command()
@with_option_groups
def configure(
    *,
    name: Name = None,
    shards: Annotated[int | None, typer.Option(help="How many parts its index has.")] = None,
    memory_budget: Annotated[
        int | None, typer.Option(metavar="BYTES", help="For vector codes. 0: a fifth of float32.")
    ] = None,
    language: Annotated[str | None, name_option("A Snowball language, or none.")] = None,
    stale_after: Annotated[timedelta | None, duration_option("Flag older hits as stale.")] = None,
    max_memories: Annotated[int | None, typer.Option(metavar="N", help="A quota. 0: none.")] = None,
    max_rate: Annotated[
        int | None, typer.Option(metavar="N", help="A quota of calls a second. 0: none.")
    ] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Change the settings that are given, and print them all."""
    name = _chosen(name, store.team, DEFAULT_TEAM)
    if {shards, memory_budget, language, stale_after, max_memories, max_rate} == {None}:
        raise InvalidArgumentError("give a setting to change. `recalld team show` prints them.")
    with store.open(create=True) as client:
        stats = client.team(name).configure(
            shards=shards,
            memory_budget=memory_budget,
            language=language,
            stale_after=stale_after,
            max_memories=max_memories,
            max_rate=max_rate,
        )
    print_fields(members_of(stats), as_json)


@app.command()
@with_option_groups
def switch(
    *,
    position: Annotated[Literal["on", "off"], typer.Argument(metavar="STATE")],
    agent: Annotated[str | None, name_option("For this agent.")] = None,
    task: Annotated[str | None, name_option("Or for this task.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Switch memory on or off for an agent or a task.

    While it is off, their recalls are empty and their writes are refused.
    """
    with store.open() as client:  # A mistyped team would be made, and nothing switched off.
        team = existing_team(client, store.team_name)
        stats = team.switch(on=position == "on", agent=agent, task=task)
    whom = f'agent "{agent}"' if agent else f'task "{task}"'
    print_result(stats, [f"Memory is {position} for {whom}."], as_json)


@app.command()
@with_option_groups
def drop(
    *,
    name: Name = None,
    yes: Yes = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Delete a team and all of its memories."""
    name = _chosen(name, store.team, None)
    with store.open() as client:
        team = existing_team(client, name)
        if not yes:
            question = f'Delete team "{name}" and all of its memories ({team.stats().memories:,})?'
            confirm(question)
        print_result(team.drop(), [f'Dropped team "{name}".'], as_json)


app.command()(policies.policy)
for _command in (reshaping.reshard, reshaping.split, reshaping.reembed, reshaping.audit):
    app.command()(_command)


def _chosen(argument: str | None, option: str | None, default: str | None) -> str:
    names = {argument, option} - {None} or {default}
    if len(names) > 1 or (name := names.pop()) is None:
        raise InvalidArgumentError("name one team.")
    return name
