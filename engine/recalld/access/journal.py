"""The audit log: Acts under "J" and their number, with the last number under "j"."""

import logging
import threading
from typing import Any

from google.protobuf.text_format import MessageToString

from recalld.model.clock import Clock, set_micros
from recalld.model.errors import RecalldError
from recalld.storage.database import Database
from recalld.storage.tables import number
from recalld.v1.recalld_pb2 import Act

KEPT = 100_000
_PREFIX, _LAST = b"J", b"j"

log = logging.getLogger("recalld.audit")


class Journal:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._lock = threading.Lock()  # Held to take the next number.

    def record(self, act: Act) -> None:
        """The act has happened, so a failure to store it is reported and not raised."""
        set_micros(act.at, self._clock())
        announce(act)
        try:
            self._store(act.SerializeToString())
        except RecalldError as error:
            log.error("%s is missing from the stored audit log: %s", act.call, error)

    def latest(self, count: int) -> list[Act]:
        last = self._last()
        keys = [_PREFIX + number(each + 1) for each in range(max(last - count, 0), last)]
        return [Act.FromString(value) for value in self._database.get("default", keys) if value]

    def _store(self, act: bytes) -> None:
        with self._lock:
            last, batch = self._last() + 1, self._database.batch()
            batch.put("default", _PREFIX + number(last), act)
            batch.put("default", _LAST, number(last))
            if last > KEPT:
                batch.delete("default", _PREFIX + number(last - KEPT))
            self._database.write(batch)
        self._database.sync()

    def _last(self) -> int:
        return int.from_bytes(self._database.get("default", [_LAST])[0] or b"")


def announce(act: Act) -> None:
    fields = {name: getattr(act, name) for name in ("call", "key", "peer", "detail", "outcome")}
    log.info("administrative call", extra=fields | {"teams": list(act.teams)})


def detail_of(name: str, request: Any, response: Any) -> str:
    """Only what is listed here is recorded, so that a new call logs nothing private."""
    match name:
        case "CreateKey":
            return str(response.key.id)
        case "RevokeKey":
            return str(response.id)
        case "SetPolicy":
            return MessageToString(request.policy, as_one_line=True)
        case "Reshard":
            return f"shards: {response.shards}{' (dry run)' if request.dry_run else ''}"
        case "Reembed":
            return str(request.action)
        case "Switch":
            return "on" if request.on else "off"
    return ""
