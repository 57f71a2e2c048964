"""The commands that delete memories."""

import json

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.options import IdOrFilter, Scope, Yes
from recalld.cli.output import AsJson, confirm, counted, members_of, print_fields, print_result
from recalld.cli.store import TeamInStore, existing_team
from recalld.model.errors import InvalidArgumentError


@with_option_groups
def forget(
    *,
    id: IdOrFilter = None,
    scope: Scope,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Delete by id or by filter, in just the scope that is named."""
    with store.open_team() as team:
        total = team.forget(id, **vars(scope))
    print_result(total, [f"Forgot {counted(total, 'memory', 'memories')}."], as_json)


@with_option_groups
def erase(*, scope: Scope, yes: Yes = False, store: TeamInStore, as_json: AsJson = False) -> None:
    """Delete by user or by filter, and remove the bytes from disk.

    It prints a receipt. The status is 1 if some bytes are still pending.
    """
    if not (scope.user or scope.where):
        raise InvalidArgumentError("erase needs --user, or a --where that is not empty.")
    with store.open() as client:
        team = existing_team(client, store.team_name)  # A typo must not earn a receipt.
        if not yes:
            confirm(f'Erase {_described(scope)} from team "{team.name}", for good?')
        receipt = team.erase(**vars(scope))
    lines = {n: "\n".join(v) for n, v in members_of(receipt).items() if isinstance(v, list)}
    print_fields(members_of(receipt) | ({} if as_json else lines), as_json)
    if receipt.pending:
        raise typer.Exit(1)


def _described(scope: Scope) -> str:
    if scope.user and not (scope.task or scope.where):
        return f'all the memories, sessions and guards of user "{scope.user}"'
    whose = "every user's memories" if scope.all_users else "the shared memories"
    words = [f'the memories of user "{scope.user}"' if scope.user else whose]
    words += [f'in task "{scope.task}"'] if scope.task else []
    words += [f"that match {json.dumps(scope.where, ensure_ascii=False)}"] if scope.where else []
    return f"{' '.join(words)}, and what was derived from them,"
