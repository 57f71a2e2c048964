"""What a door tells a caller whose call failed."""

import logging

from grpc import StatusCode

from recalld.model import wire
from recalld.model.errors import RecalldError

_MESSAGE_LENGTH = 600  # gRPC's travel in headers, of which clients take 8 KiB.

log = logging.getLogger(__name__)


def told_of(error: Exception) -> tuple[StatusCode, str]:
    if isinstance(error, RecalldError):
        return wire.status_of(error), str(error)[:_MESSAGE_LENGTH]
    log.error("a call failed", exc_info=error)
    return StatusCode.INTERNAL, "the server failed; its log has the cause."
