"""What commands print: JSON for programs, and for people, stored text that stays text."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from recalld.client.records import Hit, Memory

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Control characters, which a terminal obeys; marks that reorder a line; halves of characters.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@cache
def console() -> "Console":
    from rich.console import Console  # Only output for people pays for this import.

    return Console(markup=False, emoji=False, highlight=False)


def inert(text: str) -> str:
    """The text on one line, with whatever a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def note(message: str) -> None:
    typer.echo(inert(message), err=True)


def exit_missing(message: str) -> NoReturn:
    note(f"recalld: {message}")
    raise typer.Exit(1)


def print_result(value: Any, lines_for_people: Iterable[str], as_json: bool) -> None:
    for line in [_json(value)] if as_json else map(inert, lines_for_people):
        typer.echo(line)


def print_fields(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        typer.echo(_json(fields))
        return
    width = max(map(len, fields))
    for name, value in fields.items():
        if value not in (None, "", [], {}):
            is_nested = isinstance(value, dict | list)
            text = json.dumps(value, ensure_ascii=False) if is_nested else str(value)
            _print_labelled(f"{name:{width}}  ", "dim", text)


def print_memories(memories: Iterable[Memory], as_json: bool) -> None:
    """Prints each as it arrives, so that a long list takes no memory."""
    count = 0
    for count, memory in enumerate(memories, 1):
        if as_json:
            typer.echo(("[" if count == 1 else ",\n ") + _json(fields_of(memory)), nl=False)
        else:
            _print_memory(memory)
    if as_json:
        typer.echo("]" if count else "[]")
    elif not count:
        note("No memories match. Those of a user need --user or --all-users.")


def fields_of(memory: Memory) -> dict[str, Any]:
    vector = memory.vector
    return memory.to_dict() | ({} if vector is None else {"vector": vector.tolist()})


def _print_memory(memory: Memory) -> None:
    facts = [memory.id, f"{memory.observed_at:%Y-%m-%d}", memory.kind]
    facts += [f"{name}={value}" for name in ("user", "task") if (value := getattr(memory, name))]
    score = f"{memory.score:.3f}  " if isinstance(memory, Hit) else "- "
    _print_labelled(score, "bold cyan", memory.text or "(a vector with no text)")
    console().out(" " * len(score) + inert("  ".join(facts)), style="dim")


def _print_labelled(label: str, style: str, text: str) -> None:
    # Later lines are indented, so that they cannot pass for another memory or field.
    console().out(label, style=style, end="")
    console().out(("\n" + " " * len(label)).join(map(inert, text.split("\n"))))


def _json(value: Any) -> str:
    return json.dumps(value, default=_plain)  # ASCII only, so a terminal acts on none of it.


def _plain(value: Any) -> Any:
    if isinstance(value, Memory):
        return fields_of(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.isoformat() if isinstance(value, datetime) else value.total_seconds()
