"""The rule for where any door may listen."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from recalld.model import addresses
from recalld.model.errors import ConflictError, UnavailableError
from recalld.service import Service

log = logging.getLogger(__name__)


@contextmanager
def binding(service: Service, listen: str, *, has_tls: bool) -> Iterator[tuple[addresses.Ip, int]]:
    """Gives what the block must bind: a second look at the name could lead elsewhere."""
    failure = UnavailableError(addresses.CANNOT_LISTEN.format(listen))
    if not (found := addresses.resolve(listen)):
        raise failure
    if not found[0].is_loopback:
        if not service.node.keys.count_live():
            raise ConflictError(
                f'"{listen}" is not a loopback address, and the store has no API key. Start with '
                "--first-key, or make one: "
                f"recalld key create --role admin --all-teams --data {service.node.folder.path}"
            )
        if not has_tls:
            log.warning(addresses.READABLE, listen)
    try:
        yield found[0], int(listen.rpartition(":")[2])
    except RuntimeError, OSError:
        raise failure from None
