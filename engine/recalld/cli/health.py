"""`recalld health`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from recalld import Finding
from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, counted, members_of, print_result
from recalld.cli.store import Store, existing_team
from recalld.cli.values import name_option


@with_option_groups
def health(
    *,
    team: Annotated[str | None, name_option("Default: every team.")] = None,
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Print what needs an operator's eye, in the store and each team.

    The status is 1 if the store has a problem, or a team a concern.
    """
    with store.open() as client:
        found = client.health()
        chosen = map(client.team, client.teams()) if team is None else [existing_team(client, team)]
        teams = {each.name: each.health() for each in chosen}
    concerns = sum(finding.is_concern for findings in teams.values() for finding in findings)
    lines = [line for name, findings in teams.items() for line in _told(name, findings)]
    verdict = found.problems + ([f"{counted(concerns, 'concern', 'concerns')}."] * bool(concerns))
    print_result(members_of(found) | {"teams": teams}, lines + (verdict or ["Healthy."]), as_json)
    if verdict:
        raise typer.Exit(1)


def _told(team: str, findings: list[Finding]) -> Iterator[str]:
    if present := [finding for finding in findings if finding.value]:
        yield f'Team "{team}":'
    for finding in present:
        yield (
            f"{'!' if finding.is_concern else '-'} {finding.name}: {finding.value:.1%} "
            f"{finding.meaning} ({counted(finding.sample, 'case', 'cases')}, "
            f"limit {finding.limit:.0%})"
        )
        names = (f"{n.id} (user={n.user})" if n.user else n.id for n in finding.examples)
        yield f"  Look at: {', '.join(names)}"
