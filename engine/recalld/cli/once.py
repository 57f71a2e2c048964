"""`recalld once`."""

from typing import Annotated

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, note, print_result
from recalld.cli.store import TeamInStore
from recalld.cli.values import name_option


@with_option_groups
def once(
    *,
    key: Annotated[str, typer.Argument(metavar="KEY", help="A name for the side effect.")],
    user: Annotated[str | None, name_option("The user whose guard it is.")] = None,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Succeed for only the first call with a key, ever.

    The status is 0 for that call and 1 for all others: recalld once KEY && COMMAND
    """
    with store.open_team(create=True) as team:
        is_first = team.once(key, user=user)
    print_result(is_first, [], as_json)
    if not is_first:
        if not as_json:
            note(f'The guard "{key}" is already taken.')
        raise typer.Exit(1)
