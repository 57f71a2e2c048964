"""Options that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand the command the dataclass."""

    @wraps(command)
    def flat(**values: Any) -> None:
        _call(command, values)

    parameters = list(_options(command))
    vars(flat)["__signature__"] = inspect.Signature(parameters)
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat


def _options(taker: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(taker).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _options(parameter.annotation)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY)


def _call(taker: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(each.annotation, values) if is_dataclass(each.annotation) else values[name]
        for name, each in inspect.signature(taker).parameters.items()
    }
    return taker(**arguments)
