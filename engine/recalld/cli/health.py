"""`recalld health`."""

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, print_result
from recalld.cli.store import Store


@with_option_groups
def health(store: Store, as_json: AsJson = False) -> None:
    """Print what needs an operator's eye.

    The status is 1 if anything does.
    """
    with store.open() as client:
        found = client.health()
    print_result(found, found.problems or ["Healthy."], as_json)
    if not found.ok:
        raise typer.Exit(1)
