"""A lifecycle's settings as options, and `recalld team policy`."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, cast

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, inert, print_fields, print_result
from recalld.cli.store import TeamInStore, existing_team
from recalld.cli.values import duration_option, name_option, typed_duration
from recalld.client.upkeep import Policy, Preset, Settings, Strategy

_LIMITS = ("episodic_sessions", "working_claims")  # For these, 0 means none and not "off".


def _number(help: str) -> Any:
    return typer.Option(metavar="N", help=help)


@dataclass(frozen=True)
class LifecycleOptions:
    episodic_sessions: Annotated[int | None, _number("An agent's most episodic sessions.")] = None
    episodic_idle: Annotated[
        timedelta | None, duration_option("A session this idle becomes long-term.")
    ] = None
    working_claims: Annotated[int | None, _number("An agent's most working claims.")] = None
    working_idle: Annotated[
        timedelta | None, duration_option("A claim this idle becomes long-term.")
    ] = None
    archive_after: Annotated[
        timedelta | None, duration_option("Archive what is this idle. 0: never.")
    ] = None
    delete_after: Annotated[
        timedelta | None, duration_option("Delete what is archived and this idle. 0: never.")
    ] = None
    dedupe: Annotated[bool | None, typer.Option(help="Archive near-duplicates.")] = None
    distil: Annotated[bool | None, typer.Option(help="Give ended episodes a digest.")] = None
    llm: Annotated[
        bool | None,
        typer.Option(help="Send memories to the store's LLM, for summaries, facts and rules."),
    ] = None
    keep: Annotated[int | None, _number("Archive all but this many. 0: no limit.")] = None
    prune_by: Annotated[Strategy | None, typer.Option(help="What --keep goes by.")] = None
    topics: Annotated[bool | None, typer.Option(help="Group long-term memories in topics.")] = None
    novelty: Annotated[
        float | None, typer.Option(help="A bonus for what recent sessions did not recall. 0 to 1.")
    ] = None
    novelty_sessions: Annotated[int | None, _number("How many sessions are recent.")] = None

    def settings(self) -> Settings:
        return cast(Settings, {n: value for n, value in vars(self).items() if value is not None})


@with_option_groups
def policy(
    *,
    preset: Annotated[Preset | None, typer.Option(help="First start over from this.")] = None,
    agent: Annotated[str | None, name_option("This agent's, in place of the team's.")] = None,
    lifecycle: LifecycleOptions,
    store: TeamInStore,
    as_json: AsJson = False,
) -> None:
    """Print a team's lifecycle, after changing what is given."""
    settings = lifecycle.settings()
    changes = bool(preset or settings)
    with store.open(create=changes) as client:
        team = client.team(store.team_name) if changes else existing_team(client, store.team_name)
        found = team.policy(preset, agent=agent, **settings)
    if as_json:
        print_result(found, [], as_json)
    elif agent:
        print_fields(_worded(found.agents.get(agent, found.team)), as_json)
    else:
        _print_with_agents(found)


def _print_with_agents(found: Policy) -> None:
    print_fields(common := _worded(found.team), as_json=False)
    for agent, settings in sorted(found.agents.items()):
        if own := {n: value for n, value in _worded(settings).items() if value != common[n]}:
            typer.echo("\n" + inert(f'Agent "{agent}" differs:'))
            print_fields(own, as_json=False)


def _worded(settings: Settings) -> dict[str, str]:
    def word(name: str, value: object) -> str:
        if not value and name not in _LIMITS:
            return "off"
        if isinstance(value, timedelta):
            return typed_duration(value)
        return "on" if value is True else str(value)

    return {name: word(name, value) for name, value in settings.items()}
