"""The one place that reads the time of day. Inside the engine, times are integer microseconds."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from recalld.model.errors import DeadlineExceededError, InvalidArgumentError

Clock = Callable[[], int]

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
JUMP = 300 * SECOND  # A clock that is corrected by less does no harm.

log = logging.getLogger(__name__)


def system_clock() -> int:
    return time.time_ns() // 1000


def clock_from(source: Callable[[], datetime] | None) -> Clock:
    if source is None:
        return system_clock
    return lambda: since_epoch(source(), "the clock's time")


def since_epoch(moment: datetime, name: str) -> int:
    if not isinstance(moment, datetime):
        raise InvalidArgumentError(f"{name} must be a datetime, not {type(moment).__name__}.")
    if moment.utcoffset() is None:
        raise InvalidArgumentError(
            f"{name} is {moment.isoformat()}, which has no time zone. Give it one, such as UTC."
        )
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def days_since_epoch(day: date) -> int:
    return (day - _EPOCH.date()).days


def micros(value: Timestamp | Duration) -> int:
    return value.seconds * SECOND + value.nanos // 1000


def set_micros(target: Timestamp | Duration, microseconds: int) -> None:
    target.seconds, target.nanos = microseconds // SECOND, microseconds % SECOND * 1000


class Jump(NamedTuple):
    at: int
    by: int
    noticed: float  # On the monotonic clock.


class WatchedClock:
    """Tells the time, and notices when that parts from the time that has really passed."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._offset: int | None = None
        self._jumps: deque[Jump] = deque(maxlen=16)

    def __call__(self) -> int:
        now, steady = self._clock(), time.monotonic()
        before, self._offset = self._offset, (offset := now - int(steady * SECOND))
        if before is not None and abs(offset - before) > JUMP:
            self._jumps.append(Jump(now, offset - before, steady))
            log.warning("the clock jumped by %+.1f hours", (offset - before) / HOUR)
        return now

    def jumps_of_the_last_day(self) -> list[Jump]:
        self()
        since = time.monotonic() - DAY / SECOND
        return [jump for jump in self._jumps.copy() if jump.noticed > since]


@dataclass(frozen=True, slots=True)
class Deadline:
    """When a caller stops waiting, on the monotonic clock."""

    at: float = float("inf")

    @classmethod
    def after(cls, seconds: float | None) -> Deadline:
        """gRPC gives a vast number for none, and takes none back."""
        return cls(time.monotonic() + seconds) if seconds is not None and seconds < 1e9 else cls()

    def left(self) -> float:
        return max(self.at - time.monotonic(), 0.0)

    def remaining(self) -> float | None:
        """As timeouts take it."""
        return None if self.at == float("inf") else self.left()

    def check(self) -> None:
        if time.monotonic() >= self.at:
            raise DeadlineExceededError("the deadline passed before the call was done.")

    def give_way(self) -> None:
        """A long call says here, holding no lock, that others may go first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PacedDeadline(Deadline):
    pause: Callable[[], None]

    def give_way(self) -> None:
        self.pause()


NO_DEADLINE = Deadline()
