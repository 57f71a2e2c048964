"""The command that prints a context pack."""

from collections import Counter
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

import typer

from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, fields_of, note, print_result
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import name_option, object_option, text_argument, time_option, vector_option
from recalld.client.packs import ContextPack
from recalld.packs.packing import DEFAULT_BUDGET, DEFAULT_MIN_RELEVANCE


@with_option_groups
def context(
    *,
    text: Annotated[str | None, text_argument("What the agent is about to work on.")] = None,
    vector: Annotated[Any, vector_option("A vector to use in place of its embedding.")] = None,
    budget: Annotated[int, typer.Option(help="The most tokens, by estimate.")] = DEFAULT_BUDGET,
    k: Annotated[int, typer.Option("-k", "--k", help="The most hits.")] = 10,
    min_relevance: Annotated[
        float, typer.Option(help="Leave out weaker hits. 0 to 1.")
    ] = DEFAULT_MIN_RELEVANCE,
    user: Annotated[str | None, name_option("Add this user's memories to the shared.")] = None,
    task: Annotated[str | None, name_option("Leave out other tasks.")] = None,
    where: Annotated[Any, object_option("A filter on the hits alone.")] = None,
    now: Annotated[datetime | None, time_option("Count ages from this time.")] = None,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Print standing memories and the best hits, as text for a prompt."""
    with store.open_team(embedding) as team:
        pack = team.context(
            text,
            vector=vector,
            budget=budget,
            k=k,
            min_relevance=min_relevance,
            user=user,
            task=task,
            where=where,
            now=now,
        )
    print_result(_fields(pack), pack.text.splitlines(), as_json)
    if not as_json:
        _note_gaps(pack)


def _fields(pack: ContextPack) -> dict[str, Any]:
    return {
        "text": pack.text,
        "tokens": pack.tokens,
        "standing": list(map(fields_of, pack.standing)),
        "hits": list(map(fields_of, pack.hits)),
        "omitted": list(map(asdict, pack.omitted)),
        "failures": list(map(asdict, pack.failures)),
    }


def _note_gaps(pack: ContextPack) -> None:
    totals: Counter[tuple[str, str]] = Counter()
    for omission in pack.omitted:
        totals[omission.part, omission.reason] += omission.count
    for (part, reason), total in totals.items():
        note(f"Left out of {part}: {total:,} ({reason}).")
    for failure in pack.failures:
        note(f"The {failure.part} failed to load: {failure.message}")
