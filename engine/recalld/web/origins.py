"""Keeping out web pages of other sites, which a browser on this machine would let call."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request

from recalld.model.errors import AccessDeniedError


def check_host(request: Request, own_name: str) -> None:
    """For a store with no key. Any site can point a name of its own at this machine."""
    host = request.headers.get("host", "")
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        if name in ("localhost", own_name.lower()) or ip_address(name):
            return
    raise AccessDeniedError(
        f'the Host "{host[:80]}" is not this server\'s. Until the store has an API key, '
        "call it by its IP address or as localhost."
    )


def check_origin(request: Request) -> None:
    """Programs send neither header. A page of another site may only link here."""
    headers = request.headers
    origin, site = headers.get("origin"), headers.get("sec-fetch-site", "none")
    # Whatever the scheme, since a proxy may have taken TLS off.
    is_own = origin is None or origin.partition("://")[2] == headers.get("host")
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if not (is_own and (site in ("none", "same-origin") or is_link)):
        raise AccessDeniedError("the request's Origin is another site, whose pages may not call.")
