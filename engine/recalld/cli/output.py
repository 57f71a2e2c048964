"""What commands print: JSON for programs, and for people, stored text that stays text."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, NoReturn

import typer

from recalld.cli.values import typed_duration, typed_time
from recalld.client.records import Memory

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

FELL_BACK = "The hits are by keywords alone: {}"
SWITCHED_OFF = "Memory is switched off for this agent or task. See `recalld team switch`."

_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"fg": "cyan", "bold": True},
    "aside": {"dim": True},
    "warning": {"fg": "yellow"},
}

# Control characters, which a terminal obeys; marks that reorder a line; halves of characters.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """The text on one line, with whatever a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def note(message: str) -> None:
    typer.echo(inert(message), err=True)


def confirm(question: str) -> None:
    typer.confirm(inert(question), abort=True, err=True)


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
    shown = {n: v for n, v in fields.items() if v is not False and v not in (None, "", [], {})}
    width = max(map(len, shown), default=0)
    for name, value in shown.items():
        print_labelled(f"{name:{width}}  ", _for_people(value), label_style="aside")


def print_each[Item](
    items: Iterable[Item], print_one: Callable[[Item], None], as_json: bool, if_none: str
) -> None:
    """Prints each as it arrives, so that a long list takes no memory."""
    count = 0
    for count, item in enumerate(items, 1):
        if as_json:
            typer.echo(("[" if count == 1 else ",\n ") + _json(item), nl=False)
        else:
            print_one(item)
    if as_json:
        typer.echo("]" if count else "[]")
    elif not count:
        note(if_none)


def print_labelled(label: str, text: str, *, label_style: str = "", text_style: str = "") -> None:
    # Later lines are indented, so that they cannot pass for another memory or field.
    lines = ("\n" + " " * len(label)).join(map(inert, text.split("\n")))
    # Rich would take ten times as long over a list. Colours are dropped outside a terminal.
    line = _styled(label, label_style) + _styled(lines, text_style)
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    typer.echo(line, color=False if is_plain else None)


def _styled(text: str, style: str) -> str:
    return typer.style(text, **_STYLES[style]) if style else text


def fields_of(memory: Memory) -> dict[str, Any]:
    vector = memory.vector
    return memory.to_dict() | ({} if vector is None else {"vector": vector.tolist()})


def members_of(record: Any) -> dict[str, Any]:
    """A dataclass's fields, uncopied."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def counted(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"


def sized(count: int) -> str:
    from rich.filesize import decimal

    return decimal(count)


def _for_people(value: Any) -> str:
    if isinstance(value, datetime):
        return typed_time(value)
    if isinstance(value, timedelta):
        return typed_duration(value)
    if isinstance(value, list) and all(map(is_dataclass, value)):
        return "\n".join(map(_for_people, value))
    if is_dataclass(value):
        return ", ".join(f"{name}: {_for_people(part)}" for name, part in members_of(value).items())
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)


def _json(value: Any) -> str:
    return json.dumps(value, default=_plain)  # ASCII only, so a terminal acts on none of it.


def _plain(value: Any) -> Any:
    if isinstance(value, Memory):
        return fields_of(value)
    if is_dataclass(value):
        return members_of(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return value.total_seconds() if isinstance(value, timedelta) else value.tolist()  # A vector.
