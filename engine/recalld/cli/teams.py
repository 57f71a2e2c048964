"""`recalld team`."""

from dataclasses import asdict
from typing import Annotated

import typer

from recalld import Client, Team
from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, exit_missing, inert, print_fields, print_result
from recalld.cli.store import DEFAULT_TEAM, Store, TeamInStore
from recalld.model.errors import InvalidArgumentError

app = typer.Typer(help="List, inspect and delete teams.", no_args_is_help=True)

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
    """Print a team's size, model and index."""
    name = _chosen(name, store.team, DEFAULT_TEAM)
    with store.open() as client:
        print_fields(asdict(_existing(client, name).stats()), as_json)


@app.command()
@with_option_groups
def drop(
    *,
    name: Name = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Delete a team and all of its memories."""
    name = _chosen(name, store.team, None)
    with store.open() as client:
        team = _existing(client, name)
        if not yes:
            question = f'Delete team "{name}" and all of its memories ({team.stats().memories:,})?'
            typer.confirm(inert(question), abort=True, err=True)
        print_result(team.drop(), [f'Dropped team "{name}".'], as_json)


def _chosen(argument: str | None, option: str | None, default: str | None) -> str:
    names = {argument, option} - {None} or {default}
    if len(names) > 1 or (name := names.pop()) is None:
        raise InvalidArgumentError("name one team.")
    return name


def _existing(client: Client, name: str) -> Team:
    if name not in client.teams():
        exit_missing(f'there is no team "{name}". `recalld team list` names them.')
    return client.team(name)
