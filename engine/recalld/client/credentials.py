"""How a client proves who it is, and makes sure of its server."""

import grpc

from recalld.model import wire
from recalld.model.addresses import stays_on_this_machine
from recalld.model.errors import InvalidArgumentError
from recalld.model.tls import Tls

Metadata = tuple[tuple[str, str], ...]


def channel_credentials(tls: Tls | bool) -> grpc.ChannelCredentials | None:
    if not isinstance(tls, Tls | bool):
        raise InvalidArgumentError(f"tls must be a bool or a Tls, not {type(tls).__name__}.")
    return grpc.ssl_channel_credentials(*(Tls() if tls is True else tls).read()) if tls else None


def metadata_for(address: str, api_key: str | None, *, may_leave_machine: bool) -> Metadata:
    if api_key is None:
        return ()
    secret = api_key.strip() if isinstance(api_key, str) else ""
    if not (secret.isascii() and secret.isprintable()) or len(secret.split()) != 1:
        raise InvalidArgumentError("the API key must be one word, as `recalld key create` gave it.")
    if not (may_leave_machine or stays_on_this_machine(address)):
        raise InvalidArgumentError(
            f'the API key would travel to "{address}" readable. Use TLS or, on a network that '
            "you trust, pass insecure=True or set RECALLD_INSECURE=true."
        )
    return ((wire.AUTHORIZATION, f"Bearer {secret}"),)
