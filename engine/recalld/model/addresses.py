"""Where a HOST:PORT leads, and listening there."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

Ip = IPv4Address | IPv6Address

CANNOT_LISTEN = 'cannot listen on "{}": it is in use, or not a HOST:PORT of this machine.'
READABLE = "%s has no TLS, so keys and memories cross the network readable"


def resolve(address: str) -> list[Ip]:
    """The host's addresses, IPv4 first. None if it has none, or if this is no HOST:PORT."""
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdecimal() and len(port) < 6 and int(port) < 1 << 16):
        return []
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        return []
    return sorted((ip_address(each[4][0]) for each in found), key=lambda ip: ip.version)


def http_listener(ip: Ip, port: int) -> socket.socket:
    family = socket.AF_INET6 if ip.version == 6 else socket.AF_INET
    listener = socket.create_server((str(ip), port), family=family)
    # Connections inherit it. Without it, each body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def stays_on_this_machine(address: str) -> bool:
    if address.startswith("unix:"):
        return True
    return bool(found := resolve(address)) and all(ip.is_loopback for ip in found)
