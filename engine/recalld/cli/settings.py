"""The options of `serve`, from RECALLD_* variables and a TOML file. A flag outranks both."""

import os
import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import typer

from recalld.cli.connection import VARIABLES
from recalld.model.errors import InvalidArgumentError
from recalld.model.variables import PREFIX, SECRETS

_CONFIG = "config"
_PATHS = ("DIR", "FILE")


class _Setting(NamedTuple):
    name: str
    value: str
    origin: str


def take_settings(context: typer.Context, config: Path | None) -> Path | None:
    """Make them the command's defaults, so that each is parsed as its flag is."""
    options: dict[str, Any] = {str(each.name): each for each in context.command.params}
    del options[_CONFIG]
    defaults = {}
    for name, value, origin in [*_in_file(config, options), *_in_environment(options)]:
        try:
            options[name].process_value(context, value)
        except typer.BadParameter as error:
            raise InvalidArgumentError(f"{origin}: {error.message}") from None
        defaults[name] = value
    context.default_map = defaults
    return config


def _in_environment(options: Collection[str]) -> Iterator[_Setting]:
    names = {PREFIX + name.upper(): name for name in options}
    known = [*names, *VARIABLES, *SECRETS, PREFIX + _CONFIG.upper()]
    for variable, value in os.environ.items():
        if variable.upper().startswith(PREFIX) and variable not in known:
            raise _unknown("the environment", variable, variable.upper(), known)
        if variable in names and value:
            yield _Setting(names[variable], value, variable)


def _in_file(path: Path | None, options: dict[str, Any]) -> Iterator[_Setting]:
    if path is None:
        return
    seen = set()
    for key, value in _read(path).items():
        name, origin = key.replace("-", "_"), f'{path}, "{key}"'
        if isinstance(value, dict):
            raise InvalidArgumentError(f"{path} has a table, [{key}]. Settings go under none.")
        if name not in options:
            raise _unknown(str(path), key, name.lower(), options)
        if name in seen:
            raise InvalidArgumentError(f"{origin}: it is set twice.")
        if not isinstance(value, str | int) or value == "":
            raise InvalidArgumentError(f"{origin}: give a text, a whole number, true or false.")
        seen.add(name)
        if options[name].metavar in _PATHS:
            value = path.parent / os.path.expanduser(str(value))  # noqa: PTH111
        yield _Setting(name, str(value), origin)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InvalidArgumentError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidArgumentError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidArgumentError(f"{path} is not TOML: {error}.") from None


def _unknown(place: str, typed: str, plain: str, known: Collection[str]) -> InvalidArgumentError:
    close = get_close_matches(plain, known, 1, cutoff=0.75)
    hint = f'Did you mean "{close[0]}"?' if close else "`recalld serve --help` lists them."
    return InvalidArgumentError(f'{place} has "{typed}", which is no setting. {hint}')
