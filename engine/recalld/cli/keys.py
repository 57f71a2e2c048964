"""`recalld key` and `recalld audit-log`."""

from typing import Annotated

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.options import Yes
from recalld.cli.output import AsJson, confirm, exit_missing, note, print_result
from recalld.cli.store import Store
from recalld.cli.values import name_option, repeatable_option, typed_time
from recalld.client.operating import Act, ApiKey, Role

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@app.command()
@with_option_groups
def create(
    *,
    role: Annotated[Role, typer.Option(help="Each includes those before it.")],
    team: Annotated[list[str] | None, repeatable_option("NAME", "A team that it is for.")] = None,
    all_teams: Annotated[bool, typer.Option("--all-teams", help="It is for every team.")] = False,
    user: Annotated[str | None, name_option("The one user whom it is for.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="What it is for.")] = None,
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Make a key and print its secret, this once.

    From its first key on, a store's server takes no call without one.
    """
    with store.open(create=True) as client:
        new = client.create_key(
            role=role, teams=team or (), all_teams=all_teams, user=user, name=name
        )
    print_result(new, [new.secret], as_json)
    note(f"Made key {new.key.id}. Keep the secret now: the store has only its hash.")


@app.command("list")
@with_option_groups
def list_keys(store: Store, as_json: AsJson = False) -> None:
    """Print each key's id and rights."""
    with store.open() as client:
        keys = client.list_keys()
    print_result(keys, map(_key_line, keys), as_json)
    if not keys:
        note("There are no keys, so the server takes any call, and only on loopback.")


@app.command()
@with_option_groups
def revoke(
    *,
    id: Annotated[str, typer.Argument(metavar="ID", help="As `recalld key list` prints it.")],
    yes: Yes = False,
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Revoke a key, at once and for good."""
    with store.open() as client:
        keys = client.list_keys()
        if id not in (key.id for key in keys):
            exit_missing("no key has that id. `recalld key list` prints them.")
        if not yes and [key.id for key in keys if _makes_keys(key)] == [id]:
            confirm("No other key can make keys, so the next needs the server stopped. Revoke it?")
        print_result(client.revoke_key(id), [f"Revoked key {id}."], as_json)


@with_option_groups
def audit_log(
    *,
    limit: Annotated[int, typer.Option(metavar="N", help="How many of the latest.")] = 100,
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Print who made which administrative calls."""
    with store.open() as client:
        acts = client.audit_log(limit)
    print_result(acts, map(_act_line, acts), as_json)


def _makes_keys(key: ApiKey) -> bool:
    return key.role == "admin" and key.all_teams and not (key.user or key.revoked_at)


def _key_line(key: ApiKey) -> str:
    teams = "all teams" if key.all_teams else f"teams={','.join(key.teams)}"
    revoked = typed_time(key.revoked_at) if key.revoked_at else None
    start = f"{key.id}  {typed_time(key.created_at)}  {key.role:5}  {teams}"
    return start + _labelled(user=key.user, name=key.name, revoked=revoked)


def _act_line(act: Act) -> str:
    facts = _labelled(teams=",".join(act.teams), by=act.key, peer=act.peer, detail=act.detail)
    return f"{typed_time(act.at)}  {act.call}  {act.outcome}{facts}"


def _labelled(**values: str | None) -> str:
    return "".join(f"  {name}={value}" for name, value in values.items() if value)
