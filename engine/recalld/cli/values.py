"""Durations, times, JSON and text, in the forms that people type."""

import json
import sys
from datetime import datetime, timedelta
from typing import Any

import typer

from recalld.model import limits
from recalld.model.documents import parse_object
from recalld.model.durations import UNITS, parse_duration
from recalld.model.errors import InvalidArgumentError


def name_option(help: str) -> Any:
    return typer.Option(metavar="NAME", help=help)


def repeatable_option(metavar: str, help: str, *flag: str) -> Any:
    return typer.Option(*flag, metavar=metavar, help=f"{help} Repeatable.")


def duration_option(help: str) -> Any:
    return typer.Option(parser=_duration, metavar="DURATION", help=help)


def size_option(help: str) -> Any:
    return typer.Option(parser=_size, metavar="BYTES", help=help)


def time_option(help: str) -> Any:
    return typer.Option(parser=_time, metavar="TIME", help=help)


def object_option(help: str) -> Any:
    return typer.Option(parser=_object, metavar="JSON", help=help)


def vector_option(help: str) -> Any:
    return typer.Option(parser=_vector, metavar="JSON", help=help)


def text_argument(help: str) -> Any:
    return typer.Argument(parser=_text, metavar="TEXT", help=f"{help} Give - for stdin.")


def typed_time(moment: datetime) -> str:
    """For a time from the SDK, which is in UTC."""
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def typed_duration(length: timedelta) -> str:
    for unit in "dhm":
        if length >= (one := UNITS[unit]):
            return f"{round(length / one, 1):.10g}{unit}"
    return f"{round(length.total_seconds(), 1):g}s"


def _duration(typed: str) -> timedelta:
    try:
        return parse_duration(typed)
    except InvalidArgumentError as error:
        raise typer.BadParameter(str(error)) from None


def _size(typed: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return int(TypeAdapter(ByteSize).validate_python(typed))
    except ValidationError:
        raise typer.BadParameter(f"{typed!r} is not a size such as 0, 500MB or 2GiB.") from None


def _time(typed: str) -> datetime:
    try:
        return datetime.fromisoformat(typed)
    except ValueError:
        raise typer.BadParameter(f"{typed!r} is not a time such as 2030-01-31T09:00Z.") from None


def _object(typed: str) -> dict[str, Any]:
    try:
        return parse_object("it", typed, limits.FILTER_LENGTH)
    except InvalidArgumentError as error:
        raise typer.BadParameter(str(error)) from None


def _vector(typed: str) -> list[Any]:
    try:
        values = json.loads(typed)
    except ValueError, RecursionError:
        values = None
    if not isinstance(values, list):
        raise typer.BadParameter("it is not a JSON array such as [0.1, 0.2].")
    return values


def _text(typed: str) -> str:
    if typed != "-":
        return typed
    try:
        return sys.stdin.buffer.read().decode().removesuffix("\n")
    except UnicodeDecodeError:
        raise typer.BadParameter("standard input is not UTF-8.") from None
