"""The command's connection to a server. A key is never a flag, which every user could read."""

import os
from pathlib import Path
from typing import Annotated

import typer

import recalld
from recalld.model.errors import InvalidArgumentError
from recalld.model.variables import INSECURE, is_set
from recalld.model.wire import DEFAULT_ADDRESS

VARIABLES = (
    _SERVER := "RECALLD_SERVER",
    _KEY := "RECALLD_API_KEY",
    _KEY_FILE := "RECALLD_API_KEY_FILE",
    _TLS := "RECALLD_TLS",
    _CA := "RECALLD_TLS_CA",
    _CERT := "RECALLD_TLS_CLIENT_CERT",
    _CERT_KEY := "RECALLD_TLS_CLIENT_KEY",
    INSECURE,
)

Server = Annotated[
    str | None,
    typer.Option(
        metavar="HOST:PORT",
        help=f"A server, or a cluster's nodes as a,b,c. Default: {_SERVER}, or {DEFAULT_ADDRESS}.",
    ),
]


def connect(server: str | None) -> recalld.Client:
    files = recalld.Tls(ca=_value(_CA), cert=_value(_CERT), key=_value(_CERT_KEY))
    return recalld.connect(
        _value(_SERVER) or DEFAULT_ADDRESS if server is None else server,
        api_key=api_key(),
        tls=files if files != recalld.Tls() else is_set(_TLS),
        insecure=is_set(INSECURE),
    )


def api_key() -> str | None:
    if (file := _value(_KEY_FILE)) is None:
        return _value(_KEY)
    if _value(_KEY):
        raise InvalidArgumentError(f"set {_KEY} or {_KEY_FILE}, not both.")
    try:
        return Path(file).read_text("utf-8-sig", errors="replace")
    except OSError as error:  # Its name is left out: it may be the key itself.
        raise InvalidArgumentError(f"{_KEY_FILE} cannot be read: {error.strerror}.") from None


def _value(variable: str) -> str | None:
    return os.environ.get(variable) or None
