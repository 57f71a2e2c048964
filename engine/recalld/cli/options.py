"""The options that say which memories a command is about."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from recalld.cli.values import name_option, object_option, repeatable_option

Id = Annotated[str, typer.Argument(metavar="ID", help="The memory's id.")]
IdOrFilter = Annotated[str | None, typer.Argument(metavar="ID", help="Or give --where.")]
Owner = Annotated[str | None, name_option("The user whose memory it is. Default: shared.")]
Reader = Annotated[str | None, name_option("Try this user's memory before the shared one.")]
Asker = Annotated[str | None, name_option("The agent that is asking. It filters nothing.")]
AskingSession = Annotated[str | None, name_option("The session that is asking, for novelty.")]
IfVersion = Annotated[
    int | None,
    typer.Option(metavar="N", help="Only if this is the current version. 0: if none is."),
]
WithVectors = Annotated[bool, typer.Option("--with-vectors", help="Include vectors in the JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@dataclass(frozen=True)
class Users:
    user: Annotated[str | None, name_option("The user who is in scope.")] = None
    all_users: Annotated[bool, typer.Option("--all-users", help="Every user is in scope.")] = False


@dataclass(frozen=True)
class UsersAndTask(Users):
    task: Annotated[str | None, name_option("Leave out other tasks.")] = None


@dataclass(frozen=True)
class Scope(UsersAndTask):
    where: Annotated[Any, object_option('A filter: {"metadata.n": {"$gte": 2}}.')] = None


@dataclass(frozen=True)
class ReadScope(Scope):
    tiers: Annotated[
        list[str] | None,
        repeatable_option(
            "TIER", "episodic, working, long_term or archive. Default: the first three.", "--tier"
        ),
    ] = None


@dataclass(frozen=True)
class Judgement:
    """What retracting, verifying and ruling all take."""

    id: Id
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the record.")] = None
    user: Owner = None
    if_version: IfVersion = None
