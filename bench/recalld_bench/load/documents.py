"""Checking a user's TOML or JSON against a model, with errors that name the key and the cause."""

from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from recalld_bench.errors import BadFileError

_FAULTS_SHOWN = 3


def number(written: str) -> float:
    """1e6 and 10.0 are whole numbers too."""
    value = float(written)
    return int(value) if value.is_integer() else value


def read_document(path: Path, parse: Callable[..., Any], language: str) -> Any:
    try:
        return parse(path.read_text("utf-8-sig"), parse_float=number)
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadFileError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise BadFileError(f"{path} is not {language}: {error}.") from None


def checked[Model: BaseModel](model: type[Model], values: Any, place: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = [_explain(each, model) for each in error.errors()[:_FAULTS_SHOWN]]
        raise BadFileError(f"{place}: {' '.join(faults)}") from None


def _explain(fault: ErrorDetails, model: type[BaseModel]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        if close := get_close_matches(key.lower(), model.model_fields, 1):
            return f'there is no key "{key}". Did you mean "{close[0]}"?'
        return f'there is no key "{key}". The keys are {", ".join(model.model_fields)}.'
    if fault["type"] == "missing":
        return f'"{key}" is missing.'
    if fault["type"] == "value_error":
        return f"{key}{': ' if key else ''}{fault['ctx']['error']}."
    demand = fault["msg"].removeprefix("Input ")
    return f'"{key}" is {fault["input"]!r:.60}, but {demand[0].lower()}{demand[1:]}.'
