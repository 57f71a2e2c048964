"""A memory's fields as options. Each group has all the fields of the one before it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

import typer

from recalld.cli.options import IfVersion, Owner
from recalld.cli.values import (
    duration_option,
    name_option,
    object_option,
    repeatable_option,
    text_argument,
    time_option,
    vector_option,
)
from recalld.client.records import Event, Kind, Source, Tier, Verify
from recalld.model.errors import InvalidArgumentError

WritingSession = Annotated[str | None, name_option("The session that wrote it.")]


@dataclass(frozen=True)
class ClaimFields:
    """What a correction can set."""

    text: Annotated[str | None, text_argument("What to remember.")] = None
    vector: Annotated[Any, vector_option("A vector to store instead of an embedding.")] = None
    user: Owner = None
    agent: Annotated[str | None, name_option("Who wrote it.")] = None
    source: Annotated[Source | None, typer.Option(help="Sets its trust. Default: observed.")] = None
    confidence: Annotated[float | None, typer.Option(help="0 to 1. Default: 1.")] = None
    evidence: Annotated[list[str] | None, repeatable_option("ID", "What it rests on.")] = None
    observed_at: Annotated[datetime | None, time_option("When it was true. Default: now.")] = None
    metadata: Annotated[Any, object_option("An object to keep with it, and to filter by.")] = None
    if_version: IfVersion = None


@dataclass(frozen=True)
class EventFields(ClaimFields):
    id: Annotated[str | None, name_option("Writing an id again makes its next version.")] = None
    task: Annotated[str | None, name_option("The task that it belongs to.")] = None
    importance: Annotated[int | None, typer.Option(help="1 to 10. Default: 5.")] = None
    outcome: Annotated[str | None, name_option("A label such as success.")] = None
    entities: Annotated[list[str] | None, repeatable_option("NAME", "A subject.", "--entity")] = (
        None
    )
    relations: Annotated[
        list[str] | None, repeatable_option("TYPE=ID", "A link to a memory.", "--relation")
    ] = None
    ttl: Annotated[timedelta | None, duration_option("Hide it after this long: 7d.")] = None

    def arguments(self) -> dict[str, Any]:
        """As the SDK takes them."""
        relations: dict[str, list[str]] = {}
        for typed in self.relations or ():
            kind, sign, id = typed.partition("=")
            if not sign:
                raise InvalidArgumentError(f'--relation takes TYPE=ID, not "{typed}".')
            relations.setdefault(kind, []).append(id)
        return vars(self) | {"relations": relations}


@dataclass(frozen=True)
class MemoryFields(EventFields):
    key: Annotated[str | None, name_option("What it is about. A key has one current claim.")] = None
    kind: Annotated[Kind | None, typer.Option(help="Sets how it ages. Default: fact.")] = None
    pinned: Annotated[bool, typer.Option("--pinned", help="It never decays.")] = False
    tier: Annotated[Tier | None, typer.Option(help="Default: by its kind and key.")] = None
    session: WritingSession = None
    event: Annotated[
        Event | None, typer.Option(metavar="TYPE", help="As `session append`, to --session.")
    ] = None
    verify_every: Annotated[
        timedelta | None, duration_option("It is due for a check this often: 30d.")
    ] = None
    verify_how: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How to check it. It is shown, never run.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        how, every = arguments.pop("verify_how"), arguments.pop("verify_every")
        if every is None and how is not None:
            raise InvalidArgumentError("--verify-how needs --verify-every.")
        return arguments | {"verify": None if every is None else Verify(how or "", every)}
